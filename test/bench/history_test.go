package bench

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	f "genstamp.io/genstamp/test/fixture"
)

// BenchmarkHistory compares a webhook that keeps the history with one that does not, on objects whose history is full.
func BenchmarkHistory(b *testing.B) {
	const rounds, limit = 30, 1.15
	off, on := startGenstampWith(b, "--set=config.stamp.history=0"), startGenstamp(b)

	row := table(b, "case\tCPU µs, off\tCPU µs, on\ton / off")
	for _, c := range []struct{ bytes, perRound int }{{2_000, 500}, {50_000, 100}} {
		withHistory := func(revision int) *unstructured.Unstructured {
			return f.Annotated(widget(c.bytes, revision), f.HistoryKey, fullHistory)
		}
		j := job{name: fmt.Sprint(c.bytes/1000, " KB object"), body: review(withHistory(2), withHistory(1)), answer: patched}
		cpu, _ := takeTurns(b, []contender{off, on}, j, rounds, c.perRound)
		reviews, ratio := int64(rounds*c.perRound), float64(cpu[1])/float64(cpu[0])
		row("%s\t%d\t%d\t%.2f", j.name, cpu[0].Microseconds()/reviews, cpu[1].Microseconds()/reviews, ratio)
		if ratio > limit {
			b.Errorf("%s: the history takes %.2f times the CPU, want at most %v", j.name, ratio, limit)
		}
	}
}
