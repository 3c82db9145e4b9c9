import WinnowCore

/// The body of a PUT or a PATCH.
package struct Write: Sendable {
  package enum Kind: Sendable {
    /// It takes the place of all that is stored.
    case whole
    /// What it leaves out stays as it is. A list of JSON Patch operations is known by its form.
    case partial
    /// RFC 7396, in which null deletes.
    case mergePatch
  }

  let body: [UInt8]
  let kind: Kind
  let schema: (any RequestSchema)?

  package init(_ body: [UInt8], _ kind: Kind, schema: (any RequestSchema)? = nil) {
    (self.body, self.kind, self.schema) = (body, kind, schema)
  }
}

/// What must become of a write, so that it changes only what its app was shown.
package enum WriteBack: Sendable, Equatable {
  case unchanged
  case changed([UInt8], restored: Int)
  /// A pointer of a JSON Patch would lead elsewhere in the upstream's body than in what the app saw.
  case conflict(PatchConflict)
  /// The filter changes the upstream's body, and the write could not be compared with it.
  case unsafe(Obstacle)

  package enum Obstacle: Sendable {
    case unread, tooComplex, outOfMemory
    /// A written item may or may not be one that hides data.
    case unclearItem
    /// A member that hides data may be the resource itself, or a part of it that the app deleted.
    case unclearEnvelope
  }
}

extension Filter {
  /// Undoes in a write what filtering does to `stored`, the upstream's present body.
  /// - Parameter write: Nil if its body cannot be had.
  package func writeBack(
    _ write: Write?, over stored: [UInt8], contract: Contract?, options: FilterOptions, memory: MemoryShare? = nil
  ) -> WriteBack {
    guard contract?.root.reachesReshaping != true else { return .unchanged }
    let result = work(on: stored, besides: write?.body.count ?? 0, contract, options, memory) {
      walker, root throws(Halt) -> WriteBack in
      let upstream = try ComparedTape(copying: &walker.tape)
      let trace = RepeatTrace()
      walker.repeats.trace = trace
      guard try walker.repairBody(under: root, of: contract) || options.mode.keepsFaults else { return .unchanged }
      if !options.urlMappings.isEmpty { try URLMapper(options.urlMappings).map(.root, &walker.tape) }
      guard walker.tape.isChanged else { return .unchanged }
      guard let write else { return .unsafe(.unread) }
      var merge = Merge(Versions(upstream: upstream, takingShownFrom: &walker), trace: trace, kind: write.kind)
      defer { merge.versions.giveShownBack(to: &walker) }
      // SAFETY: the merge reads the write only inside this call.
      return write.body.withUnsafeBufferPointer { merge.outcome(for: $0, schema: write.schema) }
    }
    switch result {
    case .success(let outcome): return outcome
    case .failure(.tooLarge): return .unsafe(.outOfMemory)
    // No app was shown a filtered form of such a body.
    case .failure(.syntax), .failure(.tooDeep), .failure(.tooComplex): return .unchanged
    }
  }
}

extension Merge {
  fileprivate mutating func outcome(for body: Bytes, schema: (any RequestSchema)?) -> WriteBack {
    do throws(Halt) {
      try versions.scan(written: body, trace)
      var place: RequestPlace?
      if kind != .whole, PatchMerge.isPatch(&versions.written.tape) {
        var patch = PatchMerge()
        if let conflict = try patch.run(&self) { return .conflict(conflict) }
      } else {
        var envelope = Envelope(isWhole: kind == .whole)
        guard let (shown, written) = try envelope.content(of: &versions) else { return .unsafe(.unclearEnvelope) }
        versions.resource = (shown, written, kind == .whole)
        place = schema.map(RequestPlace.init)
        try merge(shown, written, try place?.descendant(written, &versions), isWhole: kind == .whole)
      }
      guard try MovedItems.restore(in: &self, place) else { return .unsafe(.unclearItem) }
      try MovedText.restore(in: &self)
      try versions.budget.spend(0)
      return try splices.applied(to: body)
    } catch {
      return switch error {
      case .syntax: .unchanged
      case .tooDeep, .tooComplex: .unsafe(.tooComplex)
      case .tooLarge: .unsafe(.outOfMemory)
      }
    }
  }
}
