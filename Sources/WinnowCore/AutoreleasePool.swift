import Foundation

/// Frees the objects that Foundation autoreleases on macOS. Each round of a thread that never ends belongs in one of
/// these, or they would pile up for good.
@inlinable package func withAutoreleasePool(_ body: () -> Void) {
  #if canImport(ObjectiveC)
    autoreleasepool(invoking: body)
  #else
    body()
  #endif
}
