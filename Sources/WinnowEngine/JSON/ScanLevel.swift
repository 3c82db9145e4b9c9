/// A container that the scanner has opened.
struct ScanLevel: BitwiseCopyable {
  var container = NodeID.root
  /// The bracket that will close it, or NUL above the root.
  var closer: UInt8 = 0
  /// The index of an array's last item, or the sum of the hashes of an object's keys.
  var tally: UInt64 = 0
  /// After the nearest key above.
  var outer: KeyPredictor.Place
}

/// SAFETY: it points into a tape's `levels`, which has room for the deepest before a scan begins.
typealias OpenLevel = UnsafeMutablePointer<ScanLevel>
