import CCurl
import WinnowCore
import WinnowHTTP

/// A request's target and headers as the C strings and linked list that libcurl reads, in storage that is reused.
struct HeaderList {
  private var text: [UInt8] = []
  private var nodes: [curl_slist] = []

  /// SAFETY: the pointers stay valid until the next call, as libcurl needs of the list: it copies only the target.
  mutating func load(
    _ request: RequestHead, for origin: Origin,
    into use: (_ target: UnsafeRawPointer, _ list: UnsafeRawPointer?) -> Void
  ) {
    text.removeAll(keepingCapacity: true)
    nodes.removeAll(keepingCapacity: true)
    if request.target.first == .slash { text += origin.targetPrefix }
    text += request.target
    text.append(0)
    let listStart = text.count
    request.headers.write(to: &text)
    if origin.address != nil, !request.headers.contains(.host) { text += "Host: \(origin.authority)\r\n".utf8 }
    // A name with nothing after its colon stops libcurl from adding that header by itself.
    if !request.headers.contains(.accept) { text.append("Accept:\r\n") }
    if request.hasBody || request.method != "GET" { text.append("Expect:\r\n") }

    text.withUnsafeMutableBufferPointer { text in
      guard let base = text.baseAddress else { return }
      var rest = Bytes(text).slice(listStart, text.count)
      var start = listStart
      while let line = rest.takeLine() {
        let end = start + line.count - 2
        text[end] = 0
        // Values are trimmed, so this is `Name: ` with an empty one, which libcurl wants written as `Name;`.
        if text[end - 1] == .space { (text[end - 2], text[end - 1]) = (UInt8(ascii: ";"), 0) }
        nodes.append(
          curl_slist(data: UnsafeMutableRawPointer(base + start).assumingMemoryBound(to: CChar.self), next: nil))
        start += line.count
      }
      nodes.withUnsafeMutableBufferPointer { nodes in
        for index in nodes.indices.dropFirst() { nodes[index - 1].next = nodes.baseAddress?.advanced(by: index) }
        use(base, nodes.isEmpty ? nil : nodes.baseAddress)
      }
    }
  }
}
