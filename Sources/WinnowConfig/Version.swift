package enum Winnow {
  /// The Makefile reads the package's name from this line.
  package static let version = "0.3.0"
}
