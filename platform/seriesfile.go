package platform

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/trace/trace/internal/compressed"
	"github.com/trace/trace/internal/delimited"
	"github.com/trace/trace/internal/parquetfile"
)

// timeNames are what a series' column of times may be called, in order of preference.
var timeNames = []string{"time", "timestamp", "datetime", "from", "date"}

// readSeries reads a table of carbon or price, as name says.
func readSeries(path, name string) (s Series, err error) {
	s.File = path
	if strings.HasSuffix(strings.ToLower(path), ".parquet") {
		s.Steps, err = readParquetSteps(path, name)
	} else {
		s.Steps, err = readTextSteps(path, name)
	}
	if err == nil && len(s.Steps) == 0 {
		err = fmt.Errorf("%s has no rows", path)
	}
	return s, err
}

// seriesColumns finds the times, and the values: the column called value, else the only other one, else
// the only one with the series' name in its own.
func seriesColumns(path string, header []string, name string) (times, values int, err error) {
	times = -1
	for _, timeName := range slices.Backward(timeNames) {
		if at := delimited.Find(header, timeName); at >= 0 {
			times = at
		}
	}
	var others, named []int
	for i, column := range header {
		if i != times && column != "" {
			others = append(others, i)
		}
		if i != times && strings.Contains(delimited.Key(column), name) {
			named = append(named, i)
		}
	}
	switch value := delimited.Find(header, "value"); {
	case times < 0:
	case times == delimited.Find(header, "time") && delimited.Find(header, "date") >= 0:
		return 0, 0, fmt.Errorf("%s has the date and the time in two columns; put them in one", path)
	case value >= 0:
		return times, value, nil
	case len(others) == 1:
		return times, others[0], nil
	case len(named) == 1:
		return times, named[0], nil
	}
	return 0, 0, fmt.Errorf("%s has the columns %.200q; call that of the times time, and that of the %s value", path, strings.Join(header, ", "), name)
}

func readTextSteps(path, name string) (steps []Step, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := compressed.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r, err := delimited.NewReader(path, text, append([]string{"value"}, timeNames...)...)
	if err != nil {
		return nil, err
	}
	times, values, err := seriesColumns(path, r.Header, name)
	if err != nil {
		return nil, err
	}
	for err = r.Next(); err == nil && len(steps) <= maxEntries; err = r.Next() {
		value, known, err := r.Number(values)
		if err != nil {
			return nil, err
		}
		step := Step{Value: value}
		if err := step.From.parse(r.Text(times)); err != nil {
			return nil, r.Errorf("%v", err)
		}
		if !known {
			return nil, r.Errorf("the row has no value")
		}
		steps = append(steps, step)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return steps, err
}

func readParquetSteps(path, name string) (steps []Step, err error) {
	file, err := parquetfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read from
	fields := file.Fields()
	header := make([]string, len(fields))
	for i, field := range fields {
		header[i] = field.Name
	}
	times, values, err := seriesColumns(path, header, name)
	if err != nil {
		return nil, err
	}
	timeField := fields[times]
	if timeField.Kind != parquetfile.Text {
		timeField.Kind = parquetfile.Double
	}
	for block, err := range file.Read(timeField, parquetfile.Field{Name: header[values], Kind: parquetfile.Double}) {
		if err != nil || len(steps) > maxEntries {
			return steps, err
		}
		for row := range block.Rows {
			step := Step{Value: block.Columns[1].Double(row)}
			if err := step.From.parse(timeText(timeField, block.Columns[0], row)); err != nil {
				return nil, fmt.Errorf("%s: row %d: %w", path, len(steps)+1, err)
			}
			if math.IsNaN(step.Value) {
				return nil, fmt.Errorf("%s: row %d has no value", path, len(steps)+1)
			}
			steps = append(steps, step)
		}
	}
	return steps, nil
}

// timeText returns a time of a Parquet file as a CSV file would have it.
func timeText(field parquetfile.Field, times *parquetfile.Vector, row int) string {
	switch {
	case !times.Known(row):
		return ""
	case field.Kind == parquetfile.Text:
		return times.Text(row)
	case !field.Instant:
		return formatNumber(times.Double(row))
	case field.Local:
		return time.Unix(int64(times.Double(row)), 0).UTC().Format("2006-01-02T15:04:05")
	}
	return time.Unix(int64(times.Double(row)), 0).UTC().Format(time.RFC3339)
}
