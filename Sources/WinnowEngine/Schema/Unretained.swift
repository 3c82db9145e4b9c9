/// A reference to an object that a contract keeps alive, without the reference counting that threads would fight over.
///
/// SAFETY: whoever makes one keeps the object alive for as long as any copy is used.
package struct Unretained<Object: AnyObject>: BitwiseCopyable {
  private let reference: Unmanaged<Object>

  package init(_ object: Object) { reference = .passUnretained(object) }

  package var object: Object { reference.takeUnretainedValue() }

  @inline(always)
  func use<Value, Failure>(_ body: (Object) throws(Failure) -> Value) throws(Failure) -> Value {
    try reference._withUnsafeGuaranteedRef { object in Result { () throws(Failure) in try body(object) } }.get()
  }
}
