package wake

import (
	"fmt"
	"slices"
	"testing"
)

// Records stay on users' objects, and leaders of two releases must derive the same ID.
func TestTheStoredFormatOfAWake(t *testing.T) {
	const stored = `[{"resource":"links.example.com","namespace":"shop","name":"prod","uid":"u-1","generation":4,"gone":true},` +
		`{"resource":"zones.example.com","name":"eu","uid":"u-2","generation":1}]`
	want := record{
		{source{"links.example.com", "shop", "prod"}, "u-1", 4, true},
		{source{"zones.example.com", "", "eu"}, "u-2", 1, false},
	}
	if got := parseRecord(stored); !slices.Equal(got, want) {
		t.Errorf("read %v", got)
	}
	if got := want.String(); got != stored {
		t.Errorf("wrote %s", got)
	}
	if got := want[0].id(); got != "a5b23c56-4a84-57f3-90a6-ac54ddb226c7" {
		t.Errorf("derived %s", got)
	}
}

// A cluster-scoped counterpart refers to a source of that name in every namespace.
func TestTheRecordStaysSmallAndARestartRepeatsNothing(t *testing.T) {
	zone := worker(nil)
	zone.Namespace, zone.references = "", []source{{Resource: links, Name: "prod"}}
	var all []Participant
	add := func() Participant {
		o := link(1, noon)
		o.Namespace = fmt.Sprint("tenant-", len(all))
		o.UID = o.Namespace
		all = append(all, o)
		return o
	}
	var p *pendingWakes
	restart := func() {
		p = newPendingWakes(func(counterpartKey) {})
		p.replaceCounterparts(workers, []Participant{zone})
		p.replaceSources(links, all)
	}
	expect := func(step string, wantWake bool) {
		t.Helper()
		due, next := p.plan(zone, p.counterparts[counterpartKey{workers, zone.Key}].pending)
		p.collect()
		if len(due) > 0 != wantWake {
			t.Fatalf("%s: %d changes are due", step, len(due))
		}
		if wantWake {
			zone.record = parseRecord(next.String())
			p.updateCounterpart(workers, zone)
			if len(next) > maxRecorded {
				t.Fatalf("%s: the record holds %d entries", step, len(next))
			}
		}
	}

	restart()
	for range 2 * maxRecorded {
		p.updateSource(links, add())
		expect("a new source", true)
		restart()
		expect("a restart", false)
	}

	zone.record = nil
	for len(all) < 1700 {
		add()
	}
	for _, o := range all {
		zone.record = append(zone.record, change{source: sourceOf(links, o.Key), UID: o.UID, Generation: 1})
	}
	restart()
	expect("a long record from an earlier release", false)

	for _, step := range []struct {
		name string
		do   func()
	}{
		{"a change", func() { all[7].Generation++; p.updateSource(links, all[7]) }},
		{"a change while no monitor leads", func() { all[8].Generation++; restart() }},
		{"a deletion while no monitor leads", func() { all = all[1:]; restart() }},
		{"a source that comes and goes", func() {
			p.updateSource(links, link(1, noon))
			p.deleteSource(prod)
		}},
	} {
		step.do()
		expect(step.name, true)
		restart()
		expect("a restart after "+step.name, false)
	}

	all[0].Generation++
	second := p
	second.updateSource(links, all[0])
	restart()
	expect("the first of two leaders", true)
	p = second
	expect("the second", false)
}

func TestTheStoredFormatOfASummary(t *testing.T) {
	got := record{summarise(links, map[source]liveSource{prod: {change: woken(2, false)[0]}})}.String()
	if got != `[{"resource":"links.example.com","name":"*","uid":"68ba87d4-b6ed-5c7f-838c-ccec52299803","generation":0}]` {
		t.Errorf("wrote %s", got)
	}
}
