import WinnowCore

/// The body of a request that saves a resource.
package struct Write: Sendable {
  package enum Kind: Sendable {
    /// It takes the place of all that is stored.
    case whole
    /// What it leaves out stays as it is. A list of JSON Patch operations is known by its form.
    case partial
    /// RFC 7396, in which null deletes.
    case mergePatch
    /// A POST, which is partial if both bodies are objects and it has no other identity. Otherwise it is no save.
    case post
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
  case conflict(WriteConflict)
  /// The filter changes the upstream's body, and the write could not be compared with it.
  case unsafe(Obstacle)

  package enum Obstacle: Sendable { case unread, tooComplex, outOfMemory }
}

/// Why hidden data cannot be put back without a guess.
package struct WriteConflict: Sendable, Equatable {
  package enum Cause: Sendable {
    /// It has no partner, and the write has something that could be it.
    case unpaired
    /// The write has more or fewer of some items that look the same, and hide different data.
    case equalItems
    /// A new item has the identity of one that the app was not shown.
    case hiddenIdentity
    case envelope
    /// The write changes the inside of a value that has another form upstream.
    case rebuilt
    /// A JSON Patch indexes into a list that had lost items.
    case shortenedList
  }

  package let cause: Cause
  /// A pointer into what the app was shown.
  package let place: String

  init(_ cause: Cause, at node: NodeID, on shown: borrowing Tape) {
    var (node, segments) = (node, [String]())
    while node != .root {
      let container = shown.parent(of: node)
      let isItem = shown[container].kind == .array
      segments.append(
        isItem ? String(shown.children(of: container).prefix { $0 != node }.count) : shown.key(of: node).text.abridged()
      )
      node = container
    }
    (self.cause, place) = (cause, JSONPointer.string(segments.reversed()).abridged())
  }
}

extension Filter {
  /// Undoes in a write what filtering does to `stored`, the upstream's present body.
  /// - Parameter write: Nil if its body cannot be had.
  package func writeBack(
    _ write: Write?, over stored: [UInt8], contract: Contract?, options: FilterOptions, memory: MemoryShare? = nil
  ) -> WriteBack {
    guard options.mode != .report else {
      return writeBack(write, over: stored, contract: nil, options: options.mappingOnly, memory: memory)
    }
    // `clean` reshapes its tape only for the checks. The app was shown the upstream's own members.
    let contract = options.mode == .clean && contract?.root.reachesReshaping == true ? nil : contract
    let result = work(on: stored, besides: write?.body.count ?? 0, contract, options, memory) {
      walker, root throws(Halt) -> WriteBack in
      let upstream = try ComparedTape(copying: &walker.tape)
      let trace = WalkTrace()
      walker.trace = trace
      guard try walker.repairBody(under: root, of: contract) || options.mode.keepsFaults else { return .unchanged }
      if !options.urlMappings.isEmpty { try URLMapper(options.urlMappings).map(.root, &walker.tape) }
      guard walker.tape.isChanged else { return .unchanged }
      guard let write else { return .unsafe(.unread) }
      var merge = Merge(
        Versions(upstream: upstream, trace: trace, takingShownFrom: &walker), isMergePatch: write.kind == .mergePatch)
      defer { merge.versions.giveShownBack(to: &walker) }
      // SAFETY: the merge reads the write only inside this call.
      return write.body.withBytes { merge.outcome(of: write, $0) }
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
  fileprivate mutating func outcome(of write: Write, _ body: Bytes) -> WriteBack {
    do throws(Halt) {
      try versions.scan(written: body)
      let (isWhole, kinds) = (
        write.kind == .whole, (versions.shown.tape[.root].kind, versions.written.tape[.root].kind)
      )
      if write.kind == .post, try kinds != (.object, .object) ? true : versions.relation(of: .root, to: .root) == .other
      {
        return .unchanged
      }
      var envelope = Envelope()
      var patch = PatchMerge()
      if !isWhole, PatchMerge.isPatch(versions.written.tape, of: kinds.0) {
        try patch.run(&self)
      } else if let (shown, written) = try envelope.resource(in: &versions, isWhole: isWhole) {
        // A PATCH of all the rows of a list replaces none of them.
        if !isWhole, shown == .root, kinds == (.array, .object) { return .unchanged }
        let place = write.schema.map(RequestPlace.init)
        try merge(shown, written, written == .root ? place : try place?.inside(written, &versions), isWhole: isWhole)
      } else {
        refuse(.envelope, at: .root)
      }
      try accountForUnpaired()
      if let conflict { return .conflict(conflict) }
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
