import WinnowConfig

/// Chooses the route again, now that the body has named its GraphQL operation.
final class OperationMatch: RequestStep {
  func run(on request: HeldRequest) {
    let (snapshot, head) = (request.gateway.snapshot, request.head)
    if let body = try? request.json.get(),
      let match = snapshot.match(method: head.method.utf8, path: head.target, body: body)
    {
      request.match = match
    }
    request.proceed()
  }
}
