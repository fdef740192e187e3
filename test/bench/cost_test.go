package bench

import (
	"testing"
	"time"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// takeTurns sends one review at a time, and gives each contender's CPU time and the time of each of its answers.
// They take turns, so that all see the same machine.
func takeTurns(b *testing.B, contenders []contender, j job, rounds, perRound int) (cpu []time.Duration, times [][]time.Duration) {
	cpu, times = make([]time.Duration, len(contenders)), make([][]time.Duration, len(contenders))
	for round := -1; round < rounds; round++ {
		if round == 0 { // The first was to warm up.
			clear(cpu)
			clear(times)
		}
		for i, server := range contenders {
			before := server.cpu(b)
			for range perRound {
				start := time.Now()
				bed.Must(b, server.send(j))
				times[i] = append(times[i], time.Since(start))
			}
			cpu[i] += server.cpu(b) - before
		}
	}
	return cpu, times
}

// costCase is a review, and how many times less CPU than the cheaper peer genstamp must use for it.
type costCase struct {
	job
	perRound int
	lead     float64
}

// costCases stops its control plane again, so that the contenders have the machine to themselves.
func costCases(b *testing.B) []costCase {
	cluster, err := bed.Start(bed.Options{})
	bed.Must(b, err)
	defer func() { bed.Must(b, cluster.Stop()) }()
	stored := newStore(b, cluster)
	return []costCase{
		{stored.stampJob(2_000), 1000, 3},
		{stored.stampJob(50_000), 100, 15},
		{stored.validateJob("validate, 711 KB CRD", "goods.bench.example.com", 711_000, f.Good), 15, 15},
		{stored.validateJob("the same, ratcheted", "bads.bench.example.com", 711_000, f.Missing), 15, 15},
	}
}

func BenchmarkCost(b *testing.B) {
	const rounds = 10
	cases := costCases(b)
	contenders := []contender{startGenstamp(b), startUsual(b), startOPA(b), startFloor(b)}
	row := table(b, "case\treview KB\tserver\tCPU µs\tp50 µs\tp99 µs\tpeak MB\tCPU / genstamp's")
	for _, c := range cases {
		cpu, times := takeTurns(b, contenders, c.job, rounds, c.perRound)
		for i, server := range contenders {
			row("%s\t%d\t%s\t%d\t%d\t%d\t%.0f\t%.2f", c.name, len(c.body)/1000, server.name,
				cpu[i].Microseconds()/int64(len(times[i])),
				percentile(times[i], 50).Microseconds(), percentile(times[i], 99).Microseconds(), server.megabytes(b, "VmHWM"), float64(cpu[i])/float64(cpu[0]))
		}
		if lead := float64(min(cpu[1], cpu[2])) / float64(cpu[0]); lead < c.lead {
			b.Errorf("%s: %.1f times less CPU than the cheaper peer, want %v", c.name, lead, c.lead)
		}
	}

	// The peers must really judge.
	for _, server := range contenders {
		bed.Must(b, server.send(validateJob("a regression", 2_000, f.Good, f.Missing, denied)))
	}
}
