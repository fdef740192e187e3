package applier

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
)

type argoSource struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path"`
	Chart          string `json:"chart"`
	TargetRevision string `json:"targetRevision"`
}

// urlSpelling is all in which git@host:repo.git and https://host/repo differ, but for the colon.
var urlSpelling = regexp.MustCompile(`^([a-z+]+://)?([^/@]+@)?|(\.git)?/?$`)

// branch is the same for two paths of one branch, however the repository and the branch are spelled.
func (s argoSource) branch() branch {
	repository := strings.Replace(urlSpelling.ReplaceAllString(strings.ToLower(s.RepoURL), ""), ":", "/", 1)
	return branch{repository + " " + s.Chart, cmp.Or(strings.TrimPrefix(s.TargetRevision, "refs/heads/"), head)}
}

// argoSources has one field for a single source, and another for several.
type argoSources struct {
	Source  argoSource   `json:"source"`
	Sources []argoSource `json:"sources"`
}

func (s argoSources) all() []argoSource {
	if len(s.Sources) > 0 || s.Source == (argoSource{}) {
		return s.Sources
	}
	return []argoSource{s.Source}
}

// argoGenerator is one of an ApplicationSet's.
type argoGenerator struct {
	Git *struct {
		RepoURL  string `json:"repoURL"`
		Revision string `json:"revision"`
		Seconds  int64  `json:"requeueAfterSeconds"`
	} `json:"git"`
	Matrix struct {
		Generators []argoGenerator `json:"generators"`
	} `json:"matrix"`
	Merge struct {
		Generators []argoGenerator `json:"generators"`
	} `json:"merge"`
}

func pollsOf(generators []argoGenerator, defaultInterval time.Duration) (polls []poll) {
	for _, g := range generators {
		if g.Git != nil {
			source := argoSource{RepoURL: g.Git.RepoURL, TargetRevision: g.Git.Revision}
			polls = append(polls, poll{source.branch(), cmp.Or(time.Duration(g.Git.Seconds)*time.Second, defaultInterval)})
		}
		polls = append(polls, pollsOf(slices.Concat(g.Matrix.Generators, g.Merge.Generators), defaultInterval)...)
	}
	return polls
}
