public enum Winnow {
  /// The Makefile reads the package's name from this line.
  public static let version = "0.1.0"
}
