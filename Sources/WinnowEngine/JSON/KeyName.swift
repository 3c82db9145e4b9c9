import WinnowCore

/// The name of a member that is looked for. Its bytes must outlive it.
///
/// Keys are told apart by their hashes alone. These have 64 bits and a secret seed, so no body can aim at a collision.
struct KeyName: BitwiseCopyable {
  let bytes: Bytes
  let hash: UInt64

  /// Matches nothing.
  init() { (bytes, hash) = (Bytes(), 0) }

  init(_ bytes: Bytes) { (self.bytes, hash) = (bytes, SeededHash.shared.mixed(bytes)) }

  var count: Int { bytes.count }
}
