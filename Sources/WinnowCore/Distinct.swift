extension Array where Element: Hashable {
  /// Without the later copies of any element.
  package var distinct: [Element] {
    var seen: Set<Element> = []
    return filter { seen.insert($0).inserted }
  }
}
