import Foundation
import WinnowConfig
import WinnowCore
import WinnowEngine
import WinnowHAR

extension MaskedExchange {
  /// A HAR 1.2 file. Its URLs and bodies are the upstream's, so that they can be checked again.
  static func archive(of exchanges: some Sequence<MaskedExchange>) -> [UInt8] {
    let (opening, closing) = HARDraft.frame(creator: Winnow.version)
    return opening + HARDraft.lines(of: exchanges.lazy.map(\.draft.serialized), areFirst: true) + closing
  }

  private var draft: HARDraft {
    let record = kept.record
    let elapsed = (record.upstreamTime ?? .zero) + (record.filterTime ?? .zero)
    var draft = HARDraft(
      started: kept.time.addingTimeInterval(-elapsed.seconds), method: record.method, url: upstreamURL ?? url)
    draft.note = service?.upstream.map { HARNote(upstream: $0.url.description, mount: service?.mount?.name) }
    (draft.wait, draft.status, draft.request.headers) = (elapsed, record.upstreamStatus ?? 0, requestHeaders)
    switch requestBody {
    case .none: break
    case .hidden(let why): draft.request.comment = why
    case .json(let json): draft.request.body = json
    case .form(let form): draft.request.body = Array(form.utf8)
    }
    // The client got an error of ours in place of a refused body.
    let isReplaced = record.upstreamStatus.map { $0 != record.status } ?? false
    draft.response.headers = isReplaced ? [("Content-Type", "application/json")] : responseHeaders
    draft.response.body = kept.maskedBody(asItLeft: false)
    if draft.response.body == nil { draft.response.comment = "The body was not kept." }
    return draft
  }
}
