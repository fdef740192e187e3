package handlers

import (
	"hash/maphash"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/cache"

	"genstamp.io/genstamp/internal/core/stamp"
)

const (
	roundsBeforeYielding = 3
	// longestPause between two rounds of one fight. It covers controllers that resync every minute.
	longestPause = 2 * time.Minute
	yieldFor     = 10 * time.Minute
	// maxFights are remembered, at about 150 bytes each. The least recent is forgotten first.
	maxFights = 10_000
)

// fightOver is one patch of one object.
type fightOver struct {
	resource, namespace, name string
	round                     stamp.Round
}

// fights counts how often an object has needed the same patch. Each replica counts for itself.
type fights struct {
	seed   maphash.Seed
	mu     sync.Mutex
	rounds *cache.LRUExpireCache // by the hash of a fightOver, which keeps each entry small
}

func newFights(clock cache.Clock) *fights {
	return &fights{seed: maphash.MakeSeed(), rounds: cache.NewLRUExpireCacheWithClock(maxFights, clock)}
}

// yields counts a round, unless it is a dry run, and reports whether to give the client its way.
func (f *fights) yields(over fightOver, dryRun bool) bool {
	if over.round.Fight == "" {
		return false
	}
	repeated := f.count(maphash.Comparable(f.seed, over), !dryRun)
	return repeated && (over.round.IfWithdrawn == "" || f.count(maphash.String(f.seed, over.round.IfWithdrawn), false))
}

func (f *fights) noteWithdrawal(id string) { f.count(maphash.String(f.seed, id), true) }

// count reports whether there have been enough rounds already, and adds one if asked to.
func (f *fights) count(key uint64, add bool) (enough bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	stored, _ := f.rounds.Get(key)
	rounds, _ := stored.(int)
	switch {
	case !add:
	case rounds < roundsBeforeYielding:
		f.rounds.Add(key, rounds+1, longestPause)
	case rounds == roundsBeforeYielding:
		f.rounds.Add(key, rounds+1, yieldFor)
	}
	return rounds >= roundsBeforeYielding
}
