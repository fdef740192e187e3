package wake

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

const links, workers = "links.example.com", "workers.example.com"

var (
	noon = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	prod = source{Resource: links, Namespace: "shop", Name: "prod"}
)

func link(generation int64, written time.Time) Participant {
	return Participant{Object: object.Object{
		Key: object.Key{Namespace: "shop", Name: "prod"}, UID: "link", Created: noon.Add(-time.Hour), Written: written,
		Freshness: freshness.Object{Generation: generation},
	}}
}

// worker was created at noon, and names the link.
func worker(r record) Participant {
	return Participant{Object: object.Object{Key: object.Key{Namespace: "shop", Name: "w"}, UID: "worker", Created: noon}, references: []source{prod}, record: r}
}

func woken(generation int64, gone bool) record {
	return record{{source: prod, UID: "link", Generation: generation, Gone: gone}}
}

// collect serves every pending change, and returns them.
func (p *pendingWakes) collect() (changes record) {
	for _, c := range p.counterparts {
		changes = slices.AppendSeq(changes, maps.Values(c.pending))
		c.served(maps.Clone(c.pending))
	}
	return changes
}

func TestCatchingUpAfterAStart(t *testing.T) {
	before, after := noon.Add(-time.Minute), noon.Add(time.Minute)
	for _, c := range []struct {
		name         string
		links        []Participant
		record, want record
	}{
		{"the source is older than the counterpart", []Participant{link(2, before)}, nil, nil},
		{"it changed since", []Participant{link(2, after)}, nil, woken(2, false)},
		{"that change was passed on", []Participant{link(2, after)}, woken(2, false), nil},
		{"a later one was, by another leader", []Participant{link(2, after)}, woken(3, false), nil},
		{"an earlier one was", []Participant{link(3, before)}, woken(2, false), woken(3, false)},
		{"it went meanwhile", nil, woken(2, false), woken(2, true)},
		{"its going was passed on", nil, woken(2, true), nil},
		{"it never was", nil, nil, nil},
	} {
		for _, sourcesFirst := range []bool{true, false} {
			p := newPendingWakes(func(counterpartKey) {})
			if sourcesFirst {
				p.replaceSources(links, c.links)
			}
			p.replaceCounterparts(workers, []Participant{worker(c.record)})
			p.replaceSources(links, c.links)
			if got := p.collect(); !slices.Equal(got, c.want) {
				t.Errorf("%s, sources first %t: pending %s, want %s", c.name, sourcesFirst, got, c.want)
			}
		}
	}
}

func TestOnlyTheSourceBringsAWakeAbout(t *testing.T) {
	p := newPendingWakes(func(counterpartKey) {})
	p.replaceSources(links, nil)
	p.replaceCounterparts(workers, []Participant{worker(nil)})
	elsewhere := link(1, noon)
	elsewhere.Namespace = "other"

	for _, step := range []struct {
		name string
		do   func()
		want record
	}{
		{"created", func() { p.updateSource(links, link(1, noon)) }, woken(1, false)},
		{"a status write", func() { p.updateSource(links, link(1, noon)) }, nil},
		{"changed, by a write that moves no time", func() { p.updateSource(links, link(2, time.Time{})) }, woken(2, false)},
		{"the record lands", func() { p.updateCounterpart(workers, worker(woken(2, false))) }, nil},
		{"an owner strips it", func() { p.updateCounterpart(workers, worker(nil)) }, nil},
		{"the same name elsewhere", func() { p.updateSource(links, elsewhere) }, nil},
		{"deleted during a gap in the watch", func() { p.replaceSources(links, nil) }, woken(2, true)},
	} {
		step.do()
		if got := p.collect(); !slices.Equal(got, step.want) {
			t.Errorf("%s: pending %s, want %s", step.name, got, step.want)
		}
	}
	p.replaceCounterparts(workers, nil)
	if left := len(p.sources) + len(p.counterparts) + len(p.referrers); left != 0 {
		t.Errorf("%d entries outlive their objects", left)
	}
}

// The two sides come by different watches, so a source's change may be heard of before the reference to it.
func TestANewReferenceWakesOnlyForASourceThatChangedSince(t *testing.T) {
	edited := worker(nil)
	edited.Written = noon.Add(time.Hour)
	for sourceLater, want := range map[time.Duration]record{-time.Second: nil, 0: woken(2, false), time.Second: woken(2, false)} {
		p := newPendingWakes(func(counterpartKey) {})
		p.replaceSources(links, nil)
		p.updateCounterpart(workers, Participant{Object: worker(nil).Object})
		p.updateSource(links, link(2, edited.Written.Add(sourceLater)))
		p.updateCounterpart(workers, edited)
		if got := p.collect(); !slices.Equal(got, want) {
			t.Errorf("a source written %s after the reference: pending %s, want %s", sourceLater, got, want)
		}
		if p.updateCounterpart(workers, edited); p.collect() != nil {
			t.Error("a write that keeps the reference brought a wake")
		}
	}
}

func TestAChangeDuringAWakeStaysPending(t *testing.T) {
	c := &counterpart{pending: map[source]change{prod: woken(3, false)[0]}}
	c.served(map[source]change{prod: woken(2, false)[0]})
	if got := record(slices.Collect(maps.Values(c.pending))); !slices.Equal(got, woken(3, false)) {
		t.Errorf("pending %s", got)
	}
}

func TestReferences(t *testing.T) {
	for _, c := range []struct{ by, spec, want string }{
		{"name", `{}`, "[shop/w]"},
		{"spec.link", `{"link":"a","namespace":"not a reference"}`, "[shop/a]"},
		{"spec.ref.name", `{"ref":{"name":"a","namespace":"infra"}}`, "[infra/a]"},
		{"spec.refs.name", `{"refs":[{"name":"a"},{"namespace":"infra","name":"b"},7]}`, "[shop/a infra/b]"},
		{"spec.links", `{"links":["a","","b"]}`, "[shop/a shop/b]"},
		{"spec.ref.name", `{"ref":"a"}`, "[]"},
		{"spec.ref", `{"ref":{"name":"a"}}`, "[]"},
	} {
		parse := Parser(&config.Config{Wake: []config.WakeRule{{When: links, Redeploy: workers, By: c.by}}}, workers, object.Parse)
		got, err := parse(fmt.Appendf(nil, `{"metadata":{"namespace":"shop","name":"w","annotations":{%q:%q}},"spec":%s}`, RecordKey, woken(2, true), c.spec))
		var keys []object.Key
		for _, r := range got.references {
			keys = append(keys, object.Key{Namespace: r.Namespace, Name: r.Name})
		}
		if err != nil || fmt.Sprint(keys) != c.want || !slices.Equal(got.record, woken(2, true)) {
			t.Errorf("%s in %s: got %v, record %s, error %v; want %s", c.by, c.spec, keys, got.record, err, c.want)
		}
	}
}

func TestTheRecordKeepsOnlySourcesThatAreNamed(t *testing.T) {
	kept, dropped := change{source: source{Name: "kept"}}, change{source: source{Name: "dropped"}}
	got := append(woken(1, false), kept, dropped).with(woken(2, false), func(s source) bool { return s != dropped.source })
	if want := append(record{kept}, woken(2, false)...); !slices.Equal(got, want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestALoopThroughAControllerIsSlowedAndTold(t *testing.T) {
	var p throttle
	now, wakes := noon, 0
	for ; now.Before(noon.Add(24 * time.Hour)); wakes++ {
		delay := p.delay(now)
		if (delay == 0) != (wakes < freeWakes) {
			t.Fatalf("wake %d waits %s", wakes, delay)
		}
		if p.looksLikeALoop() != (delay > 4*time.Second) {
			t.Fatalf("wake %d waits %s, and looks like a loop: %t", wakes, delay, p.looksLikeALoop())
		}
		now = now.Add(delay)
		if again := p.delay(now); again != 0 {
			t.Fatalf("wake %d is put off again, by %s", wakes, again)
		}
		p.woke(now)
		now = now.Add(time.Millisecond)
	}
	if most := freeWakes + 11 + int(24*time.Hour/longestGap); wakes > most {
		t.Errorf("%d wakes in a day, want at most %d", wakes, most)
	}
	if delay := p.delay(now.Add(2 * quietPeriod)); delay != 0 {
		t.Errorf("a change after a quiet spell waits %s", delay)
	}
}

func TestCatchingUpOnAKindThatKeepsNoRecord(t *testing.T) {
	const copiers = "opentelemetrycollectors.opentelemetry.io"
	parse := Parser(&config.Config{Wake: []config.WakeRule{{When: links, Redeploy: copiers, By: "spec.link"}}}, copiers, object.Parse)
	lastWake := noon.Add(time.Hour)
	copier, err := parse(fmt.Appendf(nil, `{"metadata":{"namespace":"shop","name":"c","generation":2,"creationTimestamp":%q,
		"annotations":{%q:%q},"managedFields":[{"time":%q}]},"spec":{"link":"prod"}}`, noon.Format(time.RFC3339), RecordKey, woken(1, false), lastWake.Format(time.RFC3339)))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name  string
		links []Participant
		want  record
	}{
		{"the source changed before the last wake", []Participant{link(2, lastWake.Add(-time.Minute))}, nil},
		{"in the same second", []Participant{link(2, lastWake)}, nil},
		{"after it", []Participant{link(2, lastWake.Add(time.Second))}, woken(2, false)},
		{"it is gone, and a record from before still names it", nil, nil},
	} {
		p := newPendingWakes(func(counterpartKey) {})
		p.replaceCounterparts(copiers, []Participant{copier})
		p.replaceSources(links, c.links)
		if got := p.collect(); !slices.Equal(got, c.want) {
			t.Errorf("%s: pending %s, want %s", c.name, got, c.want)
		}
	}
}
