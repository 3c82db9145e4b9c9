import Testing
import WinnowCore

@Suite struct SecretNamesTests {
  @Test(arguments: [
    ("x-APIKey2", "x API Key 2"), ("userIDs", "user IDs"), ("IDsSeen", "IDs Seen"), ("__a__b", "a b"), ("-", ""),
    ("ETag", "E Tag"), ("größeId", "größe Id"), ("HTTPUser", "HTTP User"),
  ])
  func splitsANameIntoWords(name: String, words: String) {
    #expect(name.withBytes { name in NameWords(name).map { name[$0].text } }.joined(separator: " ") == words)
  }

  @Test(arguments: [
    "api_key", "Authorization", "passwd", "passphrase", "private_key", "accessKey", "jwt", "cookie", "session_id",
    "credentials", "otp", "ssn", "cardNumber", "cvv", "pin", "accesstoken", "PASSWORD1", "X-API-Key", "Set-Cookie",
    "clientsecret", "tokens", "refresh_tokens", "input_token", "JSESSIONID", "pinCode", "PassWord", "cvv2", "APIKeys",
    "rate_limit_token", "tokenvalue", "password_hash", "token_value",
  ])
  func knowsASecret(name: String) { #expect(SecretNames().contains(name)) }

  @Test(arguments: [
    "max_tokens", "token_count", "promptTokenCount", "completion_tokens_details", "total_tokens", "tokens_used",
    "author", "shipping", "keyboard", "key", "pinned", "spinner", "secretary", "tokenizer", "session", "id", "",
    "card", "footprint", "className", "token_endpoint", "token_expires_in", "password_changed_at", "secretTTL",
    "id_token_signing_alg_values_supported",
  ])
  func leavesAnOrdinaryName(name: String) { #expect(!SecretNames().contains(name)) }

  @Test func aNumberOfTokensIsACount() {
    #expect(!"tokens".withBytes { SecretNames().contains($0, holdsNumber: true) })
    #expect("pin".withBytes { SecretNames().contains($0, holdsNumber: true) })
  }

  @Test func addedNamesMatchInAnySpellingAndEvenCounts() {
    let names = SecretNames(adding: ["tax_id", "maxTokens", "--"])
    #expect(["taxId", "TAXID", "owner-tax-ids", "max_tokens"].allSatisfy(names.contains))
    #expect(!["tax", "id", "syntax_id", "tax_idea"].contains(where: names.contains))
  }

  @Test(arguments: [
    ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln", true), ("Bearer eyJhbGciOiJub25lIn0.e30.", true),
    ("eyJhbGciOiJIUzI1NiJ9eyJzdWIiOiIxIn0", false), ("keyJoinerFactoryProvider.example.com", false), ("eyJ.a.b", false),
  ])
  func findsAJWT(text: String, holdsOne: Bool) { #expect(text.withBytes(SecretNames.holdsJWT) == holdsOne) }
}
