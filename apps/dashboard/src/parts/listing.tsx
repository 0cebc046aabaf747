// Filtering, searching and paging a list. Their state is in the address.
import { ChevronLeft, ChevronRight, Search, SearchX } from "lucide-preact";
import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { label, whole } from "../format.js";
import { queryChoice, queryNumber, route, setQuery } from "../route.js";
import { Choices, Empty, IconButton } from "./basics.js";
import { useKeys } from "./use-keys.js";

const MOST_SEARCH_LENGTH = 255;

interface Listing<State> {
  state?: State;
  search: string;
  offset: number;
  limit: number;
}

export function readListing<State extends string>(states: readonly State[], limit: number): Listing<State> {
  const offset = Math.max(0, (queryNumber("page") ?? 1) - 1) * limit;
  const search = (route.value.query.get("search") ?? "").slice(0, MOST_SEARCH_LENGTH);
  return { state: queryChoice("state", states), search, offset, limit };
}

const sum = (counts: Record<string, number>): number => Object.values(counts).reduce((a, b) => a + b, 0);

interface FiltersProps {
  things: string;
  /** Of those that match the search, by state. */
  counts: Record<string, number>;
  listing: Listing<string>;
}

export function Filters({ things, counts, listing: { state, search } }: FiltersProps): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current?.focus() });
  const choices = Object.entries(counts)
    .filter(([value, count]) => count > 0 || value === state)
    .map(([value, count]) => ({ value, text: label(value), note: whole(count) }));
  return (
    <div class="filters">
      <Choices
        name="State"
        choices={[{ value: undefined, text: "All", note: whole(sum(counts)) }, ...choices]}
        chosen={state}
        onChoose={(value) => setQuery({ state: value, page: undefined })}
      />
      <label class="search">
        <Search />
        <input
          ref={input}
          type="search"
          aria-label={`Search ${things}`}
          placeholder={`Search ${things}`}
          maxLength={MOST_SEARCH_LENGTH}
          value={search}
          onInput={({ currentTarget }) => setQuery({ search: currentTarget.value, page: undefined })}
        />
      </label>
    </div>
  );
}

export function Pager({ listing, total }: { listing: Listing<string>; total: number }): JSX.Element | null {
  const { offset, limit } = listing;
  const page = offset / limit + 1;
  const last = Math.max(1, Math.ceil(total / limit));
  const turnTo = (number: number): void => {
    setQuery({ page: number > 1 ? number : undefined });
    scrollTo(0, 0);
  };
  useEffect(() => {
    if (page > last) turnTo(last);
  }, [page, last]);
  if (last === 1) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <IconButton icon={ChevronLeft} label="Previous page" disabled={page === 1} onClick={() => turnTo(page - 1)} />
      {whole(offset + 1)}–{whole(Math.min(total, offset + limit))} of {whole(total)}
      <IconButton icon={ChevronRight} label="Next page" disabled={page >= last} onClick={() => turnTo(page + 1)} />
    </nav>
  );
}

export function NoMatch({ things }: { things: string }): JSX.Element {
  return (
    <Empty icon={SearchX} title={`No ${things} match`}>
      <button type="button" class="button" onClick={() => setQuery({ state: undefined, search: undefined })}>
        Show all
      </button>
    </Empty>
  );
}
