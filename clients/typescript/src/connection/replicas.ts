// A client's connections, and which of them takes the next attempt.

import { type Client, Code, ConnectError, createClient } from "@connectrpc/connect";

import { fromConnect, type GameAnalyzerError, isReply, unavailable } from "../error.js";
import { GameAnalyzer } from "../generated/gameanalyzer/v1/game_analyzer_pb.js";
import { Health } from "../generated/health_pb.js";
import { type Channel, type Dialer, TIMEOUT_MS } from "./endpoint.js";

/** A server takes 128 at once, and HAProxy 100. One more would wait for another to end. */
const CALLS_ON_A_CONNECTION = 100;
/** While other replicas answer, one that has failed is tried again after this. */
const RECONNECT_AFTER_MS = 1000;
const LOOK_UP_AFTER_MS = 30_000;

export type Stub = Client<typeof GameAnalyzer>;

export class Connection {
  readonly stub: Stub;
  calls = 0;
  /** Of the latest health check. */
  outcome?: "pending" | "answered" | GameAnalyzerError;
  #checkedAt = -Infinity;

  constructor(
    readonly replica: Replica,
    readonly channel: Channel,
  ) {
    this.stub = createClient(GameAnalyzer, channel.transport);
  }

  /** Neither Node nor `fetch` tells whether a peer speaks, so one that is not ready is asked, unless it was after `stale`. */
  isReady(stale: number): boolean {
    if (this.outcome === "answered" && this.channel.isOpen()) return true;
    if (this.outcome !== "pending" && this.#checkedAt < stale) void this.#check();
    return false;
  }

  forget(): void {
    if (this.outcome === "answered") [this.outcome, this.#checkedAt] = [undefined, -Infinity];
  }

  release(): void {
    if (--this.calls === 0 && this.replica.isGone) this.channel.close();
  }

  async #check(): Promise<void> {
    [this.outcome, this.#checkedAt] = ["pending", performance.now()];
    try {
      await createClient(Health, this.channel.transport).check({}, { timeoutMs: TIMEOUT_MS });
      this.outcome = "answered";
    } catch (cause) {
      const error = ConnectError.from(cause);
      // A proxy may refuse this path, and pass on the calls.
      if (isReply(error)) this.outcome = "answered";
      else this.outcome = error.code === Code.DeadlineExceeded ? silence() : fromConnect(error);
    }
  }
}

export class Replica {
  readonly #connections: Connection[] = [];
  isGone = false;

  constructor(
    readonly address: Address,
    readonly ip?: string,
  ) {}

  /** One with room. */
  connection(): Connection {
    const found = this.#connections.find((it) => it.calls < CALLS_ON_A_CONNECTION);
    return found ?? this.#connections[this.#connections.push(new Connection(this, this.address.dialer.open(this.ip))) - 1];
  }

  /** Each connection closes when its last call has ended. */
  close(): void {
    this.isGone = true;
    for (const it of this.#connections) if (it.calls === 0) it.channel.close();
  }
}

/** One of the client's addresses. A name may stand for several replicas. */
class Address {
  replicas: Replica[];
  isLookingUp = false;
  #lookedUpAt = -Infinity;

  constructor(readonly dialer: Dialer) {
    this.replicas = dialer.lookUp ? [] : [new Replica(this)];
  }

  /** Unless it has been after `stale`. */
  async lookUp(stale: number): Promise<void> {
    if (!this.dialer.lookUp || this.isLookingUp || this.#lookedUpAt >= stale) return;
    [this.isLookingUp, this.#lookedUpAt] = [true, performance.now()];
    // What was known outlasts a failure. With no IP address, a replica is reached by name, which tells any error.
    const ips = new Set(await this.dialer.lookUp().catch(() => this.replicas.map((it) => it.ip)));
    const known = this.replicas;
    this.replicas = [...(ips.size ? ips : [undefined])].map((ip) => known.find((it) => it.ip === ip) ?? new Replica(this, ip));
    for (const it of known) if (!this.replicas.includes(it)) it.close();
    this.isLookingUp = false;
  }
}

/** Its methods take `failed`: the replicas on which a call has failed since its latest pause or progress. */
export class Replicas {
  readonly #addresses: Address[];
  #turn = 0;

  constructor(dialers: Dialer[]) {
    this.#addresses = dialers.map((it) => new Address(it));
  }

  get all(): Replica[] {
    return this.#addresses.flatMap((it) => it.replicas);
  }

  /** Gives none while all that may yet answer are connecting, and throws if all have failed. The wait `began` then. */
  choose(failed: Set<Replica>, began: number): Connection | undefined {
    for (const it of this.#addresses) void it.lookUp(began - LOOK_UP_AFTER_MS);
    const { all } = this;
    if (all.length === 1 && this.#addresses.length === 1) return all[0].connection();
    if (!this.hasAnother(failed, false)) failed.clear();
    const ready = this.#ready(failed, began - RECONNECT_AFTER_MS);
    if (ready.length > 0) return ready[this.#turn++ % ready.length];

    this.#ready(failed, began);
    const outcomes = all.filter((it) => !failed.has(it)).map((it) => it.connection().outcome);
    if (outcomes.includes("pending") || this.#addresses.some((it) => it.isLookingUp)) return undefined;
    for (const it of all) failed.add(it);
    throw outcomes.find((it) => typeof it === "object") ?? unavailable("the connection closed");
  }

  /** Follows an attempt that broke, so its replica must answer again before it gets another. */
  suspect(connection: Connection): void {
    connection.forget();
    void connection.replica.address.lookUp(performance.now() - RECONNECT_AFTER_MS);
  }

  hasAnother(failed: Set<Replica>, mustBeReady: boolean): boolean {
    if (mustBeReady) return this.#ready(failed, performance.now() - RECONNECT_AFTER_MS).length > 0;
    return this.all.some((it) => !failed.has(it)) || this.#addresses.some((it) => it.replicas.length === 0);
  }

  close(): void {
    for (const it of this.all) it.close();
  }

  #ready(failed: Set<Replica>, stale: number): Connection[] {
    const left = this.all.filter((it) => !failed.has(it)).map((it) => it.connection());
    const ready = left.filter((it) => it.isReady(stale));
    for (const it of left) if (!ready.includes(it)) void it.replica.address.lookUp(stale);
    return ready;
  }
}

export function silence(): GameAnalyzerError {
  return unavailable(`no address answered within ${TIMEOUT_MS / 1000} s`);
}
