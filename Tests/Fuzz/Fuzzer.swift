import Foundation

private let targets: [String: @Sendable ([UInt8]) -> Void] = [
  "json": fuzzJSON, "request": fuzzRequest, "headers": fuzzHeaders, "assert": fuzzAssert, "contract": fuzzContract,
  "pattern": fuzzPattern, "engine": fuzzEngine, "values": fuzzValues, "write": fuzzWrite, "stream": fuzzStream,
  "parameters": fuzzParameters, "har": fuzzHAR, "mask": fuzzMask, "text": fuzzText, "mock": fuzzMock,
]

private let chosen = targets[ProcessInfo.processInfo.environment["FUZZ_TARGET", default: ""]]

@_cdecl("LLVMFuzzerTestOneInput")
public func testOneInput(_ start: UnsafePointer<UInt8>?, _ count: Int) -> CInt {
  guard let chosen else {
    print("FUZZ_TARGET must be one of: \(targets.keys.sorted().joined(separator: ", "))")
    exit(2)
  }
  chosen(Array(UnsafeBufferPointer(start: start, count: count)))
  return 0
}

/// Ends the run, which makes libFuzzer save the input.
func check(_ holds: Bool, _ property: @autoclosure () -> String) {
  guard !holds else { return }
  FileHandle.standardError.write(Data("broken: \(property())\n".utf8))
  abort()
}
