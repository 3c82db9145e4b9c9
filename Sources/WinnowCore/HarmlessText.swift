import Foundation

extension String {
  /// One line that is safe in a terminal, a comment or XML. Whatever could move the cursor, reorder the line or hide
  /// in it is spelled out.
  package var harmless: String {
    var text = ""
    for scalar in unicodeScalars {
      let properties = scalar.properties
      if [.control, .format, .lineSeparator, .paragraphSeparator].contains(properties.generalCategory)
        || properties.isDefaultIgnorableCodePoint || properties.isNoncharacterCodePoint
      {
        text += String(format: "<U+%04X>", scalar.value)
      } else {
        text.unicodeScalars.append(scalar)
      }
    }
    return text
  }
}
