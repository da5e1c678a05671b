package platform

import (
	"slices"
	"strings"
	"testing"

	"github.com/trace/trace/internal/testenv"
)

func TestASeriesFindsItsColumns(t *testing.T) {
	want := []Step{{Moment{Seconds: 3600}, 250}}
	for _, table := range []string{
		"time,value\n1h,250\n",
		"Intensity;Timestamp\n250;3600\n",
		"From,Price,Carbon (g/kWh)\n1h,0.3,250\n",
		"Our grid\n\ndatetime,carbon,value\n1h,1,250\n",
	} {
		if s, err := readSeries(saved(t, "grid.csv", table), "carbon"); err != nil || !slices.Equal(s.Steps, want) {
			t.Errorf("%q gives %v, %v; want %v", table, s.Steps, err, want)
		}
	}
	for table, want := range map[string]string{
		"time,carbon direct,carbon life cycle\n1h,250,300\n": "call that of the times time",
		"hour,carbon\n1,250\n":                               "call that of the times time",
		"date,time,value\n2024-03-01,8,250\n":                "in two columns",
	} {
		if _, err := readSeries(saved(t, "grid.csv", table), "carbon"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives the error %v, want %q", table, err, want)
		}
	}
}

func TestPublishedSeriesOfCarbon(t *testing.T) {
	for name, want := range map[string]struct {
		steps int
		first Step
	}{
		"gb_ci.csv.gz":           {21980, Step{Moment{Date: "2019-12-20 00:00:00"}, 120.99546661944396}},
		"opendc-2022-NL.parquet": {34944, Step{Moment{Date: "2021-12-31T23:00:00"}, 168.13869309838472}},
	} {
		s, err := readSeries(testenv.Shared(t, "data/carbon/"+name), "carbon")
		if err != nil {
			t.Fatal(err)
		}
		if len(s.Steps) != want.steps || s.Steps[0] != want.first {
			t.Errorf("%s has %d steps from %v on, want %v", name, len(s.Steps), s.Steps[0], want)
		}
	}
}
