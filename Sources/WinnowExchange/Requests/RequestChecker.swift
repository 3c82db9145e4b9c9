import WinnowConfig
import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// Judges requests as they were sent, without I/O. It reuses its buffers, so each thread keeps one.
final class RequestChecker {
  /// A pattern that backtracks must not hold up the thread. Past this, the parameters count as faulty.
  private let filter = Filter(workLimit: 4_000_000)
  private var writer = ParameterWriter()
  private var quickCheck = ParameterQuickCheck()
  /// No shortcut may change a verdict, which the tests check by comparing.
  var takesShortcut = true

  /// Nil if nothing is wrong with a request's parameters and content type.
  func findings(inHead request: borrowing RequestHead, _ admission: borrowing Admission) -> RequestFindings? {
    guard let contract = admission.match.request,
      let issues = issues(inHead: request, under: contract, match: admission.match)
    else { return nil }
    return RequestFindings(issues, admission)
  }

  /// Checks all but the body's content. Nil if nothing is wrong.
  func issues(inHead request: borrowing RequestHead, under contract: RequestContract, match: borrowing Match)
    -> RequestIssues?
  {
    // A CORS preflight carries none of the real request's headers.
    if request.method == "OPTIONS", request.headers["Access-Control-Request-Method"] != nil { return nil }
    let found = parameterIssues(in: request, under: contract, match: match)
    // A chunked body may turn out to be empty, so its type is no fault until it has a byte.
    guard request.hasBody ? request.framing != .chunked && !contract.lists(typeOf: request) : contract.isBodyRequired
    else { return found }
    var issues = found ?? RequestIssues()
    if request.hasBody {
      issues.addUnlistedType(of: request, under: contract)
    } else {
      issues.addMissingBody(under: match)
    }
    return issues.isEmpty ? nil : issues
  }

  private func parameterIssues(
    in request: borrowing RequestHead, under contract: RequestContract, match: borrowing Match
  ) -> RequestIssues? {
    guard let schema = contract.parameterContract,
      !takesShortcut || !quickCheck.passes(contract.parameters, of: request)
    else { return nil }
    writer.write(contract.parameters, of: request, preferringText: false)
    let report = filter.run(writer.json.bytes, contract: schema, options: match.requestOptions).report
    guard report.reason != .tooComplex else {
      var issues = RequestIssues()
      issues.add(path: "", rule: Rule.limit.rawValue, message: "has parameters that take too much work to check")
      return issues
    }
    guard report.hasIssues || !writer.misspelt.isEmpty, report.reason == nil else { return nil }

    let excused = Set(writer.json.excused.map(\.pointer))
    var stillFaulty: Set<String>?
    if writer.json.isAmbiguous {
      // `7` may be meant as a number or as a string, so it is wrong only if it is wrong as both. So too for the others.
      writer.write(contract.parameters, of: request, preferringText: true)
      let asText = filter.run(writer.json.bytes, contract: schema, options: match.requestOptions).report
      stillFaulty = Set(asText.groups.filter { $0.action != .warned }.map { Self.parameter(at: $0.first) })
    }
    var issues = RequestIssues()
    issues.add(report) { found in
      let path = found.hasPrefix("/jar/") ? "/cookie" + found.dropFirst("/jar".count) : found
      return !excused.contains(path) && stillFaulty?.contains(Self.parameter(at: found)) != false ? path : nil
    }
    for (parameter, expected) in writer.misspelt {
      issues.add(path: parameter.pointer, rule: "style", message: "must begin with \(expected)")
    }
    let masker = match.requestOptions.masker
    issues.mask { path, value in
      path.hasPrefix("/cookie/")
        || (JSONPointer.segments(path) ?? []).dropFirst().contains { masker.isCredential($0, valueLength: value.count) }
    }
    return issues.isEmpty ? nil : issues
  }

  /// The part of a path that names a parameter, such as `/query/ids` in `/query/ids/0`.
  private static func parameter(at path: String) -> String {
    JSONPointer.string(Array((JSONPointer.segments(path) ?? []).prefix(2)))
  }
}

extension RequestParameter {
  fileprivate var pointer: String { JSONPointer.string([location.rawValue, name.text]) }
}

extension RequestIssues {
  mutating func addUnlistedType(of request: borrowing RequestHead, under contract: RequestContract) {
    let expected = contract.mediaTypes.distinct.alternatives.abridged()
    add(
      path: "/header/Content-Type", rule: "content", message: "must be \(expected)",
      value: request.headers[.contentType]?.mediaTypeEssence.text)
  }

  mutating func addMissingBody(under match: borrowing Match) {
    guard !match.requestOptions.tolerate.allows(.required) else { return }
    add(path: "/body", rule: Rule.required.rawValue, message: "is required, and missing")
  }
}
