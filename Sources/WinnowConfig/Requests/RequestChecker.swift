import WinnowContracts
import WinnowCore
import WinnowEngine
import WinnowHTTP

/// What is done about a request that breaks its operation.
package enum RequestMode: String, CaseIterable, Sendable {
  case off, report, block
}

/// Judges requests as they were sent, without I/O. It reuses its buffers, so each thread keeps one.
package final class RequestChecker {
  /// A pattern that backtracks must not hold up the thread. Past this, the parameters count as faulty.
  private let filter = Filter(workLimit: 4_000_000)
  private var writer = ParameterWriter()
  private var quickCheck = ParameterQuickCheck()
  /// No shortcut may change a verdict, which the tests check by comparing.
  var takesShortcut = true

  package init() {}

  /// Checks all but the body's content. Nil if nothing is wrong.
  package func issues(inHead request: borrowing RequestHead, under contract: RequestContract, match: borrowing Match)
    -> RequestIssues?
  {
    // A CORS preflight carries none of the real request's headers.
    if request.method == "OPTIONS", request.headers["Access-Control-Request-Method"] != nil { return nil }
    var issues = parameterIssues(in: request, under: contract, match: match)
    if !request.hasBody {
      if contract.isBodyRequired { issues = Self.addingMissingBody(to: issues, match: match) }
    } else if request.framing != .chunked, !contract.lists(typeOf: request) {
      issues = Self.addingUnlistedType(of: request, to: issues, under: contract)
    }
    return issues
  }

  /// A chunked body may turn out to be empty, so its type is no fault until it has a byte.
  package static func addingUnlistedType(
    of request: borrowing RequestHead, to issues: RequestIssues?, under contract: RequestContract
  ) -> RequestIssues {
    var found = issues ?? RequestIssues()
    let expected = contract.contents.map(\.mediaType.text).distinct.alternatives.abridged()
    found.add(
      path: "/header/Content-Type", rule: "content", message: "must be \(expected)",
      value: request.headers[.contentType]?.mediaTypeEssence.text)
    return found
  }

  /// For a request without a body, where its operation requires one.
  package static func addingMissingBody(to issues: RequestIssues?, match: borrowing Match) -> RequestIssues? {
    guard !match.requestOptions.tolerate.allows(.required) else { return issues }
    var found = issues ?? RequestIssues()
    found.add(path: "/body", rule: Rule.required.rawValue, message: "is required, and missing")
    return found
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

extension FilterOptions {
  /// For judging a request under the same rules: nothing is cleaned, converted or removed.
  var forRequests: FilterOptions {
    var options = FilterOptions()
    (options.mode, options.text) = (.clean, .raw)
    (options.tolerate, options.masker, options.maxDepth, options.maxMemory) = (tolerate, masker, maxDepth, maxMemory)
    return options
  }
}
