package applier

import (
	"regexp"
	"slices"
	"strings"
)

type argoSource struct {
	RepoURL        string `json:"repoURL"`
	Path           string `json:"path"`
	Chart          string `json:"chart"`
	TargetRevision string `json:"targetRevision"`
}

// urlSpelling is all in which git@host:repo.git and https://host/repo differ, but for the colon.
var urlSpelling = regexp.MustCompile(`^([a-z+]+://)?([^/@]+@)?|(\.git)?/?$`)

// defaultBranch holds the names that HEAD is taken to stand for, as no status says which branch that is.
var defaultBranch = []string{"", "HEAD", "main", "master"}

// name is the same for two paths of one branch, however the repository and the branch are spelled.
func (s argoSource) name() string {
	repository := strings.Replace(urlSpelling.ReplaceAllString(strings.ToLower(s.RepoURL), ""), ":", "/", 1)
	branch := strings.TrimPrefix(s.TargetRevision, "refs/heads/")
	if slices.Contains(defaultBranch, branch) {
		branch = "HEAD"
	}
	return repository + " " + s.Chart + "@" + branch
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
