import Foundation
import Synchronization

/// The Unicode properties that text work asks about, remembered per scalar: the standard library is 45 times slower.
struct ScalarTraits: OptionSet {
  let rawValue: UInt8

  /// Default-ignorable, a control that is not whitespace, or an interlinear annotation.
  static var hidden: Self { Self(rawValue: 1 << 0) }
  /// Drawn on top of its base: `Mn`, `Me`, or any non-zero combining class.
  static var mark: Self { Self(rawValue: 1 << 1) }
  static var whitespace: Self { Self(rawValue: 1 << 2) }
  /// NFC might change text that holds this scalar.
  static var composable: Self { Self(rawValue: 1 << 3) }
  /// A letter, or a mark of any kind.
  static var letter: Self { Self(rawValue: 1 << 4) }
  /// It can share a grapheme with a neighbour.
  static var joining: Self { Self(rawValue: 1 << 5) }
  /// NFC sorts it by its combining class. Foundation may know fewer such marks than the standard library does.
  static var sorted: Self { Self(rawValue: 1 << 6) }

  /// All ones for a mark and zero otherwise. In many scripts marks come at random, so counting them must not branch.
  var markMask: UInt32 { 0 &- UInt32(rawValue & Self.mark.rawValue) / UInt32(Self.mark.rawValue) }

  @inline(__always)
  static func of(_ scalar: UInt32) -> ScalarTraits {
    let table = publishedTable.load(ordering: .acquiring)
    guard _fastPath(table != nil), let table else { return learn(scalar) }
    // SAFETY: the mask keeps the index within the table, which is never freed.
    let entry = table[Int(scalar) & (tableSize - 1)].load(ordering: .relaxed)
    return _slowPath(entry == 0) ? learn(scalar) : ScalarTraits(rawValue: entry & ~learnedBit)
  }

  private static var learnedBit: UInt8 { 1 << 7 }
  private static var tableSize: Int { 1 << 21 }

  /// `table`, once it exists. Reading a lazy global is a call into the runtime, and reading this one is not.
  nonisolated(unsafe) private static let publishedTable = Atomic<UnsafeMutablePointer<Atomic<UInt8>>?>(nil)

  // Only the pages in use become resident. Threads that race to fill an entry store the same value.
  nonisolated(unsafe) private static let table: UnsafeMutablePointer<Atomic<UInt8>> = {
    guard let zeroed = calloc(tableSize, 1) else { abort() }
    return zeroed.bindMemory(to: Atomic<UInt8>.self, capacity: tableSize)
  }()

  @inline(never)
  private static func learn(_ value: UInt32) -> ScalarTraits {
    guard let scalar = Unicode.Scalar(value) else { return [] }
    let traits = ScalarTraits(scalar)
    table[Int(value)].store(traits.rawValue | learnedBit, ordering: .relaxed)
    publishedTable.store(table, ordering: .releasing)
    return traits
  }
}

extension ScalarTraits {
  private init(_ scalar: Unicode.Scalar) {
    self = []
    let properties = scalar.properties
    if properties.isWhitespace { insert(.whitespace) }
    if properties.isDefaultIgnorableCodePoint || (0xFFF9...0xFFFB).contains(scalar.value) { insert(.hidden) }
    if properties.canonicalCombiningClass != .notReordered { insert(.mark) }
    switch properties.generalCategory {
    case .control where !properties.isWhitespace: insert(.hidden)
    case .nonspacingMark, .enclosingMark: formUnion([.mark, .letter, .composable])
    case .spacingMark: formUnion([.letter, .composable])
    case .uppercaseLetter, .lowercaseLetter, .titlecaseLetter, .modifierLetter, .otherLetter: insert(.letter)
    case .unassigned where !contains(.hidden), .privateUse: return
    default: break
    }
    let text = String(scalar)
    if scalar == "\r" || "a\(text)\(text)a".count < 4 { insert(.joining) }
    guard scalar.value >= 0x300, !properties.isUnifiedIdeograph, !contains(.hidden) else { return }
    // These two marks have the highest class and the lowest. Only another sorted one lets them change places.
    if contains(.mark), "\u{345}\(text)\u{334}".decomposedStringWithCanonicalMapping.unicodeScalars.first != "\u{345}" {
      insert(.sorted)
    }
    if EncodedScalar.isHangulVowelOrFinal(scalar.value)
      || !text.precomposedStringWithCanonicalMapping.utf8.elementsEqual(text.utf8)
    {
      insert(.composable)
    }
  }
}
