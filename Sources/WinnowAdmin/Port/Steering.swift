import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowExchange
import WinnowHTTP
import WinnowMocks

/// The admin port's side of `Overrides`.
struct Steering {
  let overrides: Overrides

  private static let mostPlaces = 1000

  /// A PUT says all that a route is in. A DELETE takes one route back, or all of them.
  func apply(_ request: RequestHead) throws(HTTPError) {
    let fields = Dictionary(request.query.queryFields(keepingPlus: false)) { $1 }
    let place = fields["route"].map { Overrides.Place(service: fields["service"], route: $0) }
    guard request.method == "PUT" else {
      return overrides.change { places in places = places.filter { place != nil && $0.key != place } }
    }
    let name = fields["vary"].flatMap(Variation.Name.init)
    let status = fields["status"].flatMap(Int.init).flatMap { (200...599).contains($0) ? $0 : nil }
    let seconds = fields["delay"].flatMap(Int.init).flatMap { (1...3600).contains($0) ? $0 : nil }
    let given = ["vary": name != nil, "status": status != nil, "delay": seconds != nil].filter { fields[$0.key] != nil }
    guard let place, !given.isEmpty, given.allSatisfy(\.value), overrides.all.count < Self.mostPlaces else {
      throw HTTPError(400, "Give route, and any of vary (a name), status (200 to 599) and delay (1 to 3600 seconds).")
    }
    overrides.change {
      $0[place] = Answering(
        madeUp: status.map(MadeUpAnswer.init), delay: seconds.map(Duration.seconds),
        variation: name.flatMap { Variation([$0]) })
    }
  }

  var listing: JSONNode {
    .array(
      overrides.all.sorted { ($0.key.service, $0.key.route) < ($1.key.service, $1.key.route) }.map { place, answering in
        .object([
          "service": .string(place.service), "route": .string(place.route),
          "vary": answering.variation?.labels.first.map(JSONNode.string),
          "status": answering.madeUp?.status.map(JSONNode.integer),
          "delay": answering.delay.map { .integer(Int($0.components.seconds)) },
        ])
      })
  }

  /// The name under which the route of an exchange is steered.
  static func route(of record: ExchangeRecord, under snapshot: Snapshot) -> String? {
    guard let transcript = record.transcript else { return nil }
    let (request, service) = (
      transcript.request, snapshot.withServices.first { $0.settings.mount?.name == record.report.provenance?.service }
    )
    return service?.match(method: request.method.utf8, path: request.target, body: transcript.requestBody ?? [])?
      .endpoint(of: request)
  }
}
