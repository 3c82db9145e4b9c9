import Foundation
import WinnowCore
import WinnowHTTP

/// Bytes that a socket has yet to take. Pieces are kept as they are, so a large body is never copied.
struct OutputQueue {
  private var pieces: [[UInt8]] = []
  /// How much of the first piece has left.
  private var offset = 0
  private(set) var size = 0

  private static let batchLimit = 64

  var isEmpty: Bool { pieces.isEmpty }

  mutating func append(_ piece: [UInt8]) {
    guard !piece.isEmpty else { return }
    size += piece.count
    // Many tiny chunks would otherwise cost an entry each.
    if pieces.count > 4, pieces[pieces.count - 1].count + piece.count <= 4096 {
      pieces[pieces.count - 1] += piece
    } else {
      pieces.append(piece)
    }
  }

  /// Sends until the queue is empty or the socket is full. Returns how much left, or nil if the connection is broken.
  mutating func flush(to socket: Socket) -> Int? {
    var total = 0
    while !pieces.isEmpty {
      let offered = pieces.prefix(Self.batchLimit).reduce(-offset) { $0 + $1.count }
      switch send(to: socket) {
      case .moved(let count):
        total += count
        drop(count)
        if count < offered { return total }
      case .wouldBlock: return total
      case .failed: return nil
      }
    }
    return total
  }

  private func send(to socket: Socket) -> Socket.Progress {
    if pieces.count == 1 { return pieces[0][offset...].withUnsafeBufferPointer(socket.send) }
    return withUnsafeTemporaryAllocation(of: iovec.self, capacity: min(pieces.count, Self.batchLimit)) { vectors in
      for index in vectors.indices {
        // SAFETY: the pointers outlive their closures, but `pieces` owns the storage and does not change meanwhile.
        vectors[index] = pieces[index][(index == 0 ? offset : 0)...].withUnsafeBytes {
          iovec(iov_base: UnsafeMutableRawPointer(mutating: $0.baseAddress), iov_len: $0.count)
        }
      }
      return socket.send(vectors)
    }
  }

  private mutating func drop(_ count: Int) {
    size -= count
    offset += count
    var whole = 0
    while whole < pieces.count, offset >= pieces[whole].count {
      offset -= pieces[whole].count
      whole += 1
    }
    pieces.removeFirst(whole)
  }
}
