import Foundation
import WinnowEngine

/// Proposes scalars for one place, the most plausible first. A different `number` gives different ones.
struct Samples {
  let outline: Outline
  let name: MemberName
  let number: Int

  private static let titles = ["Amber Harbour", "Cedar Valley", "Silver Meadow", "Quiet Orchard", "Northern Light"]
  private static let sentences = [
    "A short walk along the river, and back before dark.", "Everything that is needed for the first week.",
    "Made by hand, and meant to last.",
  ]
  private static let formatsByWord = [
    "email": "email", "url": "uri", "uri": "uri", "href": "uri", "link": "uri", "website": "uri", "avatar": "uri",
    "image": "uri", "at": "date-time", "time": "date-time", "timestamp": "date-time", "created": "date-time",
    "updated": "date-time", "date": "date", "uuid": "uuid", "guid": "uuid", "host": "hostname", "ip": "ipv4",
  ]
  private static let textsByWord = [
    "city": ["Oslo", "Lisbon", "Kyoto"], "country": ["NO", "PT", "JP"], "currency": ["EUR", "USD", "JPY"],
    "language": ["en", "de", "ja"], "locale": ["en-GB", "de-DE", "ja-JP"], "color": ["#3366cc", "#cc6633", "#33aa66"],
    "phone": ["+12025550101", "+12025550102", "+12025550103"], "version": ["1.0.0", "1.1.0", "2.0.0"],
  ]
  private static let textsByFormat = [
    "duration": ["PT30M", "PT1H", "P1D"], "iso-duration": ["PT30M", "PT1H", "P1D"], "json-pointer": ["/a", "/b", "/c"],
    "relative-json-pointer": ["0/a", "0/b", "1"], "regex": ["^a+$", "^b+$", "^c+$"],
    "byte": ["c2FtcGxl", "dGV4dA==", "ZGF0YQ=="],
    "isbn13": ["9780000000002", "9780000000019", "9780000000026"],
    "isbn10": ["0000000019", "0000000027", "0000000035"], "iban": ["GB82WEST12345698765432", "DE89370400440532013000"],
    "luhn": ["4242424242424242", "79927398713"],
  ]

  private func pick(_ texts: [String]) -> String { texts[number % texts.count] }

  func first(ofKind kind: Node.Kind, where accepts: (JSONNode) -> Bool) -> JSONNode? {
    switch kind {
    case .boolean: return [number % 2 == 0, number % 2 != 0].map(JSONNode.bool).first(where: accepts)
    case .integer, .decimal:
      return numbers(isWhole: kind == .integer).lazy.map { JSONNode(.number($0)) }.first(where: accepts)
    case .string: return texts.lazy.map(JSONNode.string).first(where: accepts) ?? firstMatchingPattern(where: accepts)
    case .null, .array, .object: return accepts(.null) ? .null : nil
    }
  }

  private func numbers(isWhole: Bool) -> [String] {
    let limits = outline.limits
    let (lowest, highest) = (limits.lowest.flatMap(Double.init), limits.highest.flatMap(Double.init))
    let usual =
      name.isID ? 1 : name.last == "year" ? 2020 : Self.formatsByWord[name.last] == "date-time" ? 1_700_000_000 : 3
    let place = Double(number)
    var wanted = [Double(usual) + place + (isWhole || name.isID ? 0 : 0.5)]
    if let lowest, let highest, highest > lowest {
      wanted.append(lowest + (wanted[0] - lowest).truncatingRemainder(dividingBy: highest - lowest + 1))
    }
    for offset in [place, place + 1, 0, 1] {
      wanted += [lowest.map { $0 + offset }, highest.map { $0 - offset }].compactMap(\.self)
    }
    if let lowest, let highest { wanted.append((lowest + highest) / 2) }
    wanted += [place, 0, 1, -1]
    let step = limits.step.flatMap { Decimal(string: $0) } ?? (isWhole ? 1 : nil)
    let near = wanted.filter { abs($0) < 1e15 }.flatMap { value -> [String] in
      guard let step else { return [value == value.rounded() ? String(Int(value)) : String(value)] }
      let times = (value / (Double(step.description) ?? 1)).rounded(.up)
      // A whole number may be several steps on.
      return abs(times) < 1e15 ? [0, 1, -1, 2, 3].map { (step * Decimal(Int(times) + $0)).description } : []
    }
    return near + [limits.lowest, limits.highest].compactMap(\.self)
  }

  private var texts: [String] {
    let limits = outline.limits
    let natural =
      limits.format.flatMap(text(inFormat:)) ?? Self.formatsByWord[name.last].flatMap(text(inFormat:)) ?? text
    let short = limits.format == "email" ? "\(number)@a.example" : String(number + 1, radix: 36)
    let fitted = [natural, short].map {
      let length = min(max($0.count, limits.minLength), limits.maxLength ?? .max, 100_000)
      let padded = $0.padding(toLength: length, withPad: "x", startingAt: 0)
      return padded.hasSuffix(" ") ? padded.dropLast() + "s" : padded
    }
    return [natural] + fitted + [natural.uppercased(), natural.replacing("Z", with: ".000Z")]
  }

  private var text: String {
    if let texts = Self.textsByWord[name.last] { return pick(texts) }
    if name.isID { return name.last == "slug" ? "sample-\(number + 1)" : String(number + 1) }
    if ["description", "summary", "body", "text", "content", "message", "comment", "note", "bio", "detail"].contains(
      name.last)
    {
      return pick(Self.sentences)
    }
    if name.isForPrograms || ["username", "login", "tags", "tag"].contains(name.last) {
      return "\(name.last)\(number + 1)"
    }
    return pick(Self.titles) + (number < Self.titles.count ? "" : " \(number + 1)")
  }

  private func text(inFormat format: String) -> String? {
    let time = Date(timeIntervalSince1970: 1_736_933_400 + Double(number % 10_000) * 86_400).ISO8601Format()
    return switch format {
    case "date-time": time
    case "date": String(time.prefix(10))
    case "time", "iso-time": String(format: "09:%02d:00Z", number % 60)
    case "email", "idn-email": "user\(number + 1)@example.com"
    case "hostname", "idn-hostname": "host\(number + 1).example.com"
    case "ipv4": "192.0.2.\(number % 250 + 1)"
    case "ipv6": "2001:db8::\(number % 9000 + 1)"
    case "uuid": "5a3c9e10-7b2d-4f68-9c41-" + String(100_000_000_001 + number)
    case "uri", "url", "iri", "uri-reference", "iri-reference", "uri-template", "swift-url":
      "https://example.com/\(number + 1)"
    case "int32", "int64", "uint64", "snowflake": String(number + 1)
    default: Self.textsByFormat[format].map(pick)
    }
  }

  private func firstMatchingPattern(where accepts: (JSONNode) -> Bool) -> JSONNode? {
    let length = outline.limits.minLength
    for pattern in outline.limits.patterns {
      for (round, repeats) in ([6, 3, 1, 0, length / 2, length / 3, 12, 12, 12, 12] + (0..<8).map { length - $0 })
        .enumerated()
      {
        guard let text = outline.judge.sampler.text(for: pattern, seed: number * 16 + round, repeats: repeats) else {
          break
        }
        // A pattern may only say how a text begins or ends.
        if let found =
          ([text, "user\(number + 1)" + text]
          + texts.flatMap { [text + $0, $0 + text, text + $0.dropFirst(text.count)] }).map(JSONNode.string).first(
            where: accepts)
        {
          return found
        }
      }
    }
    return nil
  }
}
