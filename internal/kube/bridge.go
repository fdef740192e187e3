package kube

import "context"

// Facts keeps test/doctor compiling until it moves to ChartValues.
type Facts struct {
	ChartValues

	OwnGroups []string
}

// DefaultFacts is DefaultValues.
func DefaultFacts() Facts { return Facts{ChartValues: DefaultValues()} }

// InstalledFacts is InstalledValues.
func (c *Client) InstalledFacts(ctx context.Context, installed *Installation) (Facts, error) {
	values, err := c.InstalledValues(ctx, installed)
	return Facts{ChartValues: values}, err
}
