import Foundation
import WinnowConfig
import WinnowEngine
import WinnowFindings
import WinnowNet

extension Drift {
  /// Asks a running proxy's admin port.
  package init(fetchedFrom address: String, token: String?) throws(Problem) {
    let base = try BaseURL(address.contains("://") ? address : "http://" + address)
    let headers = token.map { [("Authorization", "Bearer \($0)")] } ?? []
    let answer: (status: Int, body: [UInt8])
    do { answer = try Fetch.get("\(base)/drift", headers: headers, timeout: .seconds(60)) } catch {
      throw Problem("--from: cannot reach \(base): \(error)")
    }
    if answer.status == 200, let drift = try? JSONDecoder().decode(Drift.self, from: Data(answer.body)) {
      self = drift
    } else if answer.status == 401 || answer.status == 403 {
      let detail = (try? JSONNode(json: answer.body, file: ""))?["detail"]?.string ?? ""
      throw Problem("--from: \(base) answered \(answer.status); set WINNOW_ADMIN_TOKEN if it has a token. \(detail)")
    } else {
      throw Problem("--from: \(base) is not an admin port of winnow, which is usually the next port after the proxy's")
    }
  }
}
