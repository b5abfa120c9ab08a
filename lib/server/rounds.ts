/** The first news goes out at once; what follows within this time goes together. */
const GATHER_MS = 50;
/** Every client answers with a request, so a crowd is told less often. */
const GATHER_MS_PER_CLIENT = 1;
/** And a few at a time, so that their requests form no queue before everybody else's. */
const CLIENTS_AT_ONCE = 10;
const STEP_MS = 2;

/** Tells each client the news that has gathered since the round before. */
export class Rounds<Client, News> {
  private readonly news: News[] = [];
  private timer: NodeJS.Timeout | undefined;
  private begunAt = 0;

  constructor(
    private readonly clients: ReadonlySet<Client>,
    private readonly teller: (news: News[]) => (client: Client) => void,
  ) {}

  add(news: News): void {
    this.news.push(news);
    this.schedule();
  }

  stop(): void {
    clearTimeout(this.timer);
  }

  private schedule(): void {
    const gatherMs = Math.max(GATHER_MS, this.clients.size * GATHER_MS_PER_CLIENT);
    this.timer ??= setTimeout(() => this.begin(), Math.max(0, this.begunAt + gatherMs - performance.now()));
  }

  private begin(): void {
    this.begunAt = performance.now();
    this.step([...this.clients], this.teller(this.news.splice(0)));
  }

  private step(waiting: Client[], tell: (client: Client) => void): void {
    for (const client of waiting.splice(0, CLIENTS_AT_ONCE)) if (this.clients.has(client)) tell(client);
    this.timer = waiting.length > 0 ? setTimeout(() => this.step(waiting, tell), STEP_MS) : undefined;
    if (this.news.length > 0) this.schedule();
  }
}
