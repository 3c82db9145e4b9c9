/// LeakSanitizer asks for this. XCTest's runner leaks, and so does Foundation when it starts a process or reads an empty
/// file. A leak anywhere else fails the run.
@_cdecl("__lsan_default_suppressions")
public func leakSuppressions() -> UnsafePointer<UInt8> {
  ("leak:libXCTest\nleak:readBytesFromFile\nleak:Process\nleak:shell\n" as StaticString).utf8Start
}
