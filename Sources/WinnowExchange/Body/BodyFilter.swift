import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHTTP
import WinnowMocks

/// A complete body, with all that is needed to filter it on any thread. One thread has it at a time.
final class FilterJob: @unchecked Sendable {
  let body: BodyBuffer
  let coding: ContentCoding
  let charset: Charset?
  let contract: Contract?
  var options: FilterOptions
  var keepsBody = false
  var variation: Variation?
  /// For the answer to a GraphQL request.
  var countsErrors = false
  var seeksLinksTo: ServiceRules?
  /// The answers that its `references` point into.
  var lookups: [(route: String, answer: FilterJob)] = []

  init(body: BodyBuffer, coding: ContentCoding, charset: Charset?, contract: Contract?, options: FilterOptions) {
    self.body = body
    self.coding = coding
    self.charset = charset
    self.contract = contract
    self.options = options
  }

  /// Each is about three milliseconds of work. Up to here, the loop filters a body while it is still in the cache.
  static let smallSize = 1536 << 10
  private static let smallGzipSize = 256 << 10

  var isSmall: Bool {
    let size = coding == .gzip ? max(body.bytes.count * 8, Gzip.claimedSize(of: body.bytes)) : body.bytes.count
    return variation == nil && size <= (coding == .gzip ? Self.smallGzipSize : Self.smallSize)
      && lookups.allSatisfy(\.answer.isSmall)
  }
}

/// A class, since it passes through many hands. One thread has it at a time.
final class FilteredBody: @unchecked Sendable {
  var report: Report
  /// Only when there are issues, or the job keeps its body.
  var kept: KeptBody?
  /// What the client gets, encoded as the upstream's was. Nil for the upstream's own bytes.
  var outgoing: [UInt8]?
  var isRefused = false
  var errors = 0
  var hasLink = false
  /// The names of the variations that `outgoing` has.
  var varied: Result<[String], Problem>?
  var time = Duration.zero

  init(report: Report) { self.report = report }
}

/// Decodes a body, filters it and encodes it again. One for each thread.
package final class BodyFilter {
  package let filter: Filter
  private(set) lazy var gzip = Gzip()

  /// A larger body, or one with lookups, may not be kept, so its issues are listed at once.
  private static let largestKept = 2 << 20

  package init(workLimit: Int = .max) { filter = Filter(workLimit: workLimit) }

  /// Whether the last job took more than `workLimit`, and must be run again without one.
  var gaveUp: Bool { filter.gaveUp }

  func run(_ job: FilterJob) -> Result<FilteredBody, BodyFault> {
    Result { () throws(BodyFault) in
      let started = Instant.now
      let filtered = try filter(job)
      filtered.time = Instant.now - started
      // Only what is to be sent stays in memory from here on.
      if !gaveUp { job.body.claim.resize(to: (filtered.outgoing ?? job.body.bytes).count) }
      return filtered
    }
  }

  /// The job's options, with what its lookups have found. One that cannot be read is left out.
  func optionsWithLookups(of job: FilterJob) throws(BodyFault) -> FilterOptions {
    var options = job.options
    for (route, answer) in job.lookups {
      guard let referrer = job.contract, let json = try? decode(answer).json else { continue }
      options.lookups[route] = filter.lookup(
        json, contract: answer.contract, options: answer.options,
        memory: MemoryShare(answer.body.claim, prepaid: json.count), route: route, for: referrer)
      if gaveUp { throw .overBudget }
    }
    return options
  }

  /// The body of a whole message that is not being filtered, without its coding, and as UTF-8 if it is JSON.
  package func decoded(_ body: [UInt8], under headers: Headers, limit: Int) -> [UInt8]? {
    var limits = Settings().limits
    limits.jsonBody = limit
    var buffer = BodyBuffer(declaredLength: nil, budget: MemoryBudget(), limits: limits)
    guard !body.isEmpty else { return body }
    guard (try? buffer.adopt(body)) != nil else { return nil }
    let charset = headers[.contentType].flatMap { $0.isJSONMediaType ? Charset(contentType: $0) : nil }
    return try? decode(
      FilterJob(body: buffer, coding: ContentCoding(headers), charset: charset, contract: nil, options: FilterOptions())
    ).json
  }

  private func filter(_ job: FilterJob) throws(BodyFault) -> FilteredBody {
    let (json, isConverted) = try decode(job)
    if json.isEmpty, job.contract == nil {
      return FilteredBody(report: Report(outcome: .unchecked, reason: .noBody, mode: job.options.mode))
    }
    // A body's claim is twice its size, and the filter has the spare half.
    let memory = MemoryShare(job.body.claim, prepaid: json.count)
    var options = try optionsWithLookups(of: job)
    if json.count > Self.largestKept || !job.lookups.isEmpty { options.listsIssues = true }
    let result = filter.run(json, contract: job.contract, options: options, memory: memory)
    guard result.report.reason != .tooLarge else { throw .overBudget }
    let isMalformed = result.report.isOfMalformedBody
    if isMalformed, JSONLines.areFound(in: json) { throw .stream }
    let filtered = FilteredBody(report: result.report)
    var isChanged = false
    switch result.body {
    case .refused: filtered.isRefused = true
    case .changed(let bytes): (filtered.outgoing, isChanged) = (bytes, true)
    case .unchanged: if isConverted, !isMalformed, job.options.mode >= .mend { filtered.outgoing = json }
    }
    if result.report.hasIssues || job.keepsBody {
      filtered.kept = KeptBody(body: json, isChanged: isChanged, contract: job.contract, options: options)
    }
    if job.countsErrors, json.withBytes({ $0.holds(#""errors""#) }) { filtered.errors = json.count(ofList: "errors") }
    if let service = job.seeksLinksTo { filtered.hasLink = json.withBytes(service.upstream.isLinked) }
    if let variation = job.variation, !filtered.isRefused, !isMalformed {
      vary(filtered, from: filtered.outgoing ?? json, by: variation, job)
    }
    if job.coding == .gzip, let bytes = filtered.outgoing {
      filtered.outgoing = try gzip.compress(bytes, under: job.body.claim)
    }
    return filtered
  }

  @inline(never)
  private func vary(_ filtered: FilteredBody, from json: [UInt8], by variation: Variation, _ job: FilterJob) {
    filtered.varied = Result { () throws(Problem) in
      // A tree takes some forty times the bytes of its text.
      guard job.body.claim.tryGrow(by: json.count * 40) else {
        throw Problem("that would take more memory than limits.buffered has free")
      }
      filtered.outgoing = try variation.apply(
        to: JSONNode(json: json, file: ""), under: job.contract, filter: filter, limit: job.body.limit)
      return variation.labels
    }
  }

  func decode(_ job: FilterJob) throws(BodyFault) -> (json: [UInt8], isConverted: Bool) {
    guard job.coding != .unknown else { throw .unknownCoding }
    let decoded = job.coding == .gzip ? try gzip.decompress(job.body) : job.body
    guard let charset = job.charset, !Charset.isUTF8(decoded.bytes) else { return (decoded.bytes, false) }
    return (try charset.convertToUTF8(decoded).bytes, true)
  }
}
