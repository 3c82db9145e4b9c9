import CISAL
import WinnowCore

/// gzip through ISA-L, whose first level packs JSON as tightly as libdeflate's does, in a third of the time.
final class Deflater {
  /// SAFETY: the stream's pointers to input and output are set for one call, which only reads the input.
  private let stream = UnsafeMutablePointer<isal_zstream>.allocate(capacity: 1)
  private let workspace = UnsafeMutablePointer<UInt8>.allocate(capacity: Int(winnow_deflate_workspace_size))

  /// ISA-L reads fields, such as `hist_bits`, that its own setup does not write.
  init() {
    UnsafeMutableRawPointer(stream).initializeMemory(
      as: UInt8.self, repeating: 0, count: MemoryLayout<isal_zstream>.size)
  }

  deinit {
    stream.deallocate()
    workspace.deallocate()
  }

  /// What does not shrink is stored, in blocks of 64 KB with five bytes each, between gzip's eighteen.
  static func bound(for count: Int) -> Int { count + 5 * (count / 65535 + 1) + 18 }

  /// Returns how many bytes it wrote, or zero if they did not fit.
  func encode(_ bytes: Bytes, into space: UnsafeMutableBufferPointer<UInt8>) -> Int {
    guard let count = UInt32(exactly: bytes.count), let room = UInt32(exactly: space.count) else { return 0 }
    isal_deflate_stateless_init(stream)
    (stream.pointee.level, stream.pointee.level_buf) = (1, workspace)
    stream.pointee.level_buf_size = winnow_deflate_workspace_size
    (stream.pointee.gzip_flag, stream.pointee.end_of_stream) = (UInt16(IGZIP_GZIP), 1)
    (stream.pointee.next_in, stream.pointee.avail_in) = (UnsafeMutablePointer(mutating: bytes.baseAddress), count)
    (stream.pointee.next_out, stream.pointee.avail_out) = (space.baseAddress, room)
    return isal_deflate_stateless(stream) == COMP_OK ? Int(stream.pointee.total_out) : 0
  }
}
