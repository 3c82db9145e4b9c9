/// When a PUT or a PATCH reads first, so that what the filter hid can be put back.
package enum WriteBackMode: String, Sendable, CaseIterable {
  /// Only where there is a sign that the app was shown a changed body.
  case auto
  case always, off
}
