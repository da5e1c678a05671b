package store

import (
	"slices"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

// A Manifest says which runs make up a study. With it, results need neither the study file nor
// its workloads.
type Manifest struct {
	Title   string  `json:"title"`
	Version string  `json:"version"` // of the tool
	File    string  `json:"file"`    // the study file's text, for the record
	Axes    []Axis  `json:"axes"`
	Points  []Point `json:"points"`

	Capacity        bool    `json:"capacity,omitempty"` // runs find the maximal utilization
	Replications    int     `json:"replications"`
	MaxReplications int     `json:"max_replications"`
	Precision       float64 `json:"precision,omitempty"`
	Metric          string  `json:"metric"`
	Slices          string  `json:"slices,omitempty"` // their length, if the replications are periods of a log

	// Percentiles are the columns of that kind that the runs have. The first release measured none.
	Percentiles []string `json:"percentiles,omitempty"`
	// Style is the name of one, or the path of a style file from the folder.
	Style string `json:"style,omitempty"`

	// These name axes, or are empty.
	BaselineAxis string `json:"baseline_axis,omitempty"`
	X            string `json:"x,omitempty"`
	Series       string `json:"series,omitempty"`
	Facet        string `json:"facet,omitempty"`
	BreakEven    string `json:"break_even,omitempty"`

	Warnings []string `json:"warnings,omitempty"`
}

// An Axis is a swept key.
type Axis struct {
	Name    string   `json:"name"`
	Labels  []string `json:"labels"`
	Numeric bool     `json:"numeric,omitempty"`
}

// A Point is one row of the results.
type Point struct {
	Levels []int `json:"levels"` // its label on each axis
	// Key is a digest of all that decides its runs. Points that differ only in name share it.
	Key string `json:"key"`
	// Baseline is the point with which it is compared; its own index if there is none.
	Baseline int `json:"baseline"`
	// SameJobs is the first point that is offered the same jobs, at the same load.
	SameJobs   int        `json:"peers"`
	Conditions Conditions `json:"conditions"`
	// Slices is how many its log has, and so the most replications that it can have; or 0.
	Slices int `json:"slices,omitempty"`
}

// Conditions are what a reader must know beside a point's numbers, in words.
type Conditions struct {
	Workload string   `json:"workload"`
	Policy   string   `json:"policy"`
	Platform string   `json:"platform"`
	Set      []string `json:"set,omitempty"` // policy keys, each as KEY=VALUE
	Cost     string   `json:"cost,omitempty"`
	Warmup   string   `json:"warmup,omitempty"`
	Sampling string   `json:"sampling,omitempty"` // how replications differ
	Merged   bool     `json:"merged,omitempty"`   // the policy treats several clusters as one
	Seed     uint64   `json:"seed"`
}

// Format is 2 for a study that a reader of version 1 would sum up wrongly.
func (m *Manifest) Format() int {
	known := []string{"mean_response", "mean_wait", "mean_bounded_slowdown", "max_wait", "gross_utilization", "net_utilization", "capacity_loss"}
	if m.Slices != "" || m.Metric != "" && !slices.Contains(known, m.Metric) {
		return 2
	}
	return 1
}

// AxisNamed returns the index of an axis, or -1.
func (m *Manifest) AxisNamed(name string) int {
	return slices.IndexFunc(m.Axes, func(a Axis) bool { return a.Name == name })
}

// Label returns a point's value on an axis.
func (m *Manifest) Label(point, axis int) string {
	return m.Axes[axis].Labels[m.Points[point].Levels[axis]]
}

// ShownAxes returns the axes that a reader needs: the policy, and those with several values.
func (m *Manifest) ShownAxes() []int {
	var axes []int
	for i, axis := range m.Axes {
		if len(axis.Labels) > 1 || axis.Name == "policy" {
			axes = append(axes, i)
		}
	}
	return axes
}

// Labels returns a point's values on some axes, as in "policy=gs, load=0.5".
func (m *Manifest) Labels(point int, axes []int) string {
	var labels []string
	for _, axis := range axes {
		labels = append(labels, m.Axes[axis].Name+"="+m.Label(point, axis))
	}
	return strings.Join(labels, ", ")
}

// Name tells a point from the others.
func (m *Manifest) Name(point int) string { return m.Labels(point, m.ShownAxes()) }

// Comparisons returns the points in groups that share a baseline.
func (m *Manifest) Comparisons() [][]int {
	groups := make([][]int, len(m.Points))
	for i, p := range m.Points {
		groups[p.Baseline] = append(groups[p.Baseline], i)
	}
	return slices.DeleteFunc(groups, func(points []int) bool { return points == nil })
}

var keyForm = lazy.Regexp(`^[0-9a-f]+$`)

// consistent guards the indices, and the keys that become paths, of a folder from elsewhere.
func (m *Manifest) consistent() bool {
	within := func(i, n int) bool { return i >= 0 && i < n }
	for _, p := range m.Points {
		if len(p.Levels) != len(m.Axes) || !keyForm().MatchString(p.Key) || !within(p.Baseline, len(m.Points)) || !within(p.SameJobs, len(m.Points)) {
			return false
		}
		for axis, level := range p.Levels {
			if !within(level, len(m.Axes[axis].Labels)) {
				return false
			}
		}
	}
	return len(m.Points) > 0 && len(m.Axes) > 0 && within(m.Replications-1, m.MaxReplications)
}
