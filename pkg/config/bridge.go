package config

import (
	"time"

	"genstamp.io/genstamp/internal/core/stamp"
)

// These keep test/chart compiling until it moves to the methods of Config.

// LevelOf is Config.LevelOf without own groups.
func (c CRDs) LevelOf(crd string, now time.Time) (Level, *CRDOverride) {
	return (&Config{CRDs: c}).LevelOf(crd, now)
}

// SettingsOf is Config.StampSettingsOf without own groups.
func (s Stamp) SettingsOf(resource string) (k struct{ Enabled, GenerationBump bool }) {
	settings := (&Config{Stamp: s}).StampSettingsOf(resource)
	k.Enabled, k.GenerationBump = settings.Treatment == stamp.Stamped, settings.GenerationBump
	return k
}
