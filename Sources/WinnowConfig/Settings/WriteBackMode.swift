/// When a PUT or a PATCH reads first, so that what the filter hid can be put back.
package enum WriteBackMode: String, Sendable, CaseIterable {
  /// Only where the settings let more than deceiving text change, or `If-Match` names a changed body.
  case auto
  case always, off
}
