/// The stack of each thread that may filter a body.
package enum ThreadStack {
  /// Enough for the deepest body under the most nested contract. Little of it is ever touched.
  package static var size: Int {
    #if DEBUG
      // Unoptimized frames are several times larger.
      96 << 20
    #else
      24 << 20
    #endif
  }
}
