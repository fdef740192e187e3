package status

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube/survey"
	"genstamp.io/genstamp/internal/text/safetext"
)

// listed is one release of --list. Its JSON is interface.
type listed struct {
	ID      string `json:"id"`
	Objects int    `json:"objects"`
	Outcome string `json:"outcome"`

	counts counts
	// Nothing records when a release was made. So it is dated by the last write to its objects, and by how many releases they have had since.
	written time.Time
	later   int
}

func list(cmd *cobra.Command, cluster *factory.Cluster, reader *survey.Reader, asJSON bool) error {
	ctx := cmd.Context()
	found, err := reader.Index(ctx, cluster.Namespace)
	if err != nil {
		return err
	}
	var all []release.Target
	for _, id := range found.IDs() {
		all = append(all, found.Targets(id)...)
	}
	gaps := found.Gaps.And(reader.Read(ctx, all).Gaps) // Read together, the releases share their requests.
	var reports []*report
	for _, id := range found.IDs() {
		r := &report{id: id}
		if err := cmp.Or(r.judge(reader.Read(ctx, found.Targets(id)), cluster.Now()), ctx.Err()); err != nil {
			return err
		}
		reports = append(reports, r)
	}
	if len(all) == 0 {
		if err := cluster.CheckNamespace(ctx, cluster.Namespace); err != nil {
			return err
		}
	}
	if warning := gaps.Warning(); warning != "" {
		fmt.Fprintln(cmd.ErrOrStderr(), warning)
	}

	releases := newestFirst(reports)
	if asJSON {
		return output.JSON(cmd.OutOrStdout(), struct {
			Deployments []listed `json:"deployments"`
		}{releases})
	}
	if len(releases) == 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "No release in %s has a name; genstamp tag gives one.\n", output.Scope(cluster.Namespace))
	}
	var rows [][]string
	for _, l := range releases {
		rows = append(rows, []string{safetext.Line(l.ID), strconv.Itoa(l.Objects), l.counts.worst().String(), l.counts.String()})
	}
	_, err = io.WriteString(cmd.OutOrStdout(), output.Table([]string{"ID", "OBJECTS", "OUTCOME", "COUNTS"}, rows))
	return err
}

func newestFirst(reports []*report) []listed {
	releases := []listed{}
	for _, r := range reports {
		if len(r.roots) == 0 {
			continue
		}
		l := listed{ID: r.id, Objects: len(r.roots), counts: r.counts()}
		l.Outcome = strings.ReplaceAll(l.counts.worst().String(), " ", "-")
		for _, root := range r.roots {
			record := root.Snapshot.Record
			later := slices.Index(append(record.Names(), r.id), r.id)
			l.later = max(l.later, later)
			if written := record.LastWrite.Time; written.After(l.written) {
				l.written = written
			}
		}
		releases = append(releases, l)
	}
	slices.SortStableFunc(releases, func(a, b listed) int { return cmp.Or(b.written.Compare(a.written), cmp.Compare(a.later, b.later)) })
	return releases
}
