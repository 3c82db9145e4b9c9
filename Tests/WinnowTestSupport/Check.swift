import Testing

/// One macro expansion serves every comparison, since each is slow to compile.
public func check<Value: Equatable>(
  _ actual: Value, _ expected: Value, _ note: String = "", sourceLocation: SourceLocation = #_sourceLocation
) {
  #expect(actual == expected, "\(note)", sourceLocation: sourceLocation)
}

public func check(_ text: String?, contains part: String, sourceLocation: SourceLocation = #_sourceLocation) {
  check(text?.contains(part), true, "\(part) is not in \(text ?? "nil")", sourceLocation: sourceLocation)
}

extension String {
  public var bytes: [UInt8] { Array(utf8) }
}
