extension Command {
  static let probe = Command(
    name: "probe", summary: "Print the Swift file that makes a contract from an app's Codable models",
    details: """
      Add the file to the app's tests, and call it from one of them:

        winnow probe > AppTests/WinnowProbe.swift

        @Test func contract() throws {
          try Winnow.write(to: "app.json", decoder: API.decoder, routes: ["GET /accounts/{id}": Account.self])
        }

        winnow serve --upstream https://api.example/v1 --models AppTests/app.json
      """
  ) { _ in
    try Array((Embedded.files["WinnowProbe.swift"] ?? "").utf8).writeToStandardOutput()
    return .fine
  }
}
