import Foundation
import Testing
import WinnowCore
import WinnowTestSupport

struct JSONOutputTests {
  @Test func onlyPrintableASCIIIsWritten() {
    var output: [UInt8] = []
    output.appendMember("a", "\"\\/\n\u{0}\u{7F}é€😀")
    output.appendMember("b", "")
    output.appendMember("c", 1020)
    #expect(output.text == #","a":"\"\\/\n\u0000\u007f\u00e9\u20ac\ud83d\ude00","b":"","c":1020"#)
  }

  @Test func scalarsOfEveryWidthAreReadBack() throws {
    let text = String(
      String.UnicodeScalarView((Array(0...0x10400) + [0xE0001, 0x10FFFF]).compactMap(Unicode.Scalar.init)))
    var output: [UInt8] = []
    output.appendJSON(text)
    let isSame = try JSONDecoder().decode(String.self, from: Data(output)).utf8.elementsEqual(text.utf8)
    #expect(isSame)
  }

  @Test(arguments: Array(0..<40) + [4095, 4096, 4097, 20_000]) func textOfAnyLengthIsReadBack(count: Int) throws {
    var random = SeededGenerator(seed: UInt64(count))
    let text = String((0..<count).compactMap { _ in "aaaaaa\"\\\té€😀".randomElement(using: &random) })
    var output: [UInt8] = []
    output.appendJSON(text)
    #expect(try JSONDecoder().decode(String.self, from: Data(output)) == text)
  }
}
