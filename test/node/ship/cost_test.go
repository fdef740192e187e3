package ship

import (
	"slices"
	"testing"
	"time"
)

// BenchmarkShip times an unchanged release, which has no pod to wait for, so that all of ship's own work shows.
func BenchmarkShip(b *testing.B) {
	for name, isHelm3 := range map[string]bool{"Helm4": false, "Helm3": true} {
		b.Run(name, func(b *testing.B) {
			const rounds, limit = 7, 2 * time.Second
			u := newUser(b, isHelm3)
			u.Must(ship + upgrade)
			timed := func(line string) time.Duration {
				began := time.Now()
				u.Must(line)
				return time.Since(began)
			}
			var shipped, apart []time.Duration
			for range rounds {
				shipped = append(shipped, timed(ship+"--rollback"+upgrade))
				apart = append(apart, timed("helm upgrade --install shop ./chart && "+
					"helm get manifest shop | genstamp wait -f - --min-uptime=1s"))
			}
			slices.Sort(shipped)
			slices.Sort(apart)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(shipped[rounds/2].Seconds(), "s/ship")
			b.ReportMetric(apart[rounds/2].Seconds(), "s/helm+wait")
			if extra := shipped[rounds/2] - apart[rounds/2]; extra > limit {
				b.Errorf("ship takes %s longer, and may take %s", extra, limit)
			}
		})
	}
}
