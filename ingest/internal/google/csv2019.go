package google

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/delimited"
	"github.com/trace/trace/internal/lazy"
)

// names2019 find the header of a 2019 table that BigQuery or pandas has saved as CSV.
var names2019 = []string{"time", "type", "collection_id", "instance_index", "machine_id"}

// recognizeCSV reports whether head is that of such a table, and if so sets the format and the table.
func (f *file) recognizeCSV(head []byte) bool {
	if bytes.HasPrefix(bytes.TrimSpace(head), []byte("{")) || !bytes.Contains(bytes.ToLower(head), []byte("type")) {
		return false
	}
	rows, err := delimited.NewReader(f.path, bytes.NewReader(head), names2019...)
	f.csv = err == nil && f.recognizeColumns(func(name string) bool { return rows.Column(name) >= 0 }) == nil
	return f.csv
}

// A csvColumn stores a cell of the current row in a field of a row2019.
type csvColumn func(rows *delimited.Reader) error

// inObject finds a member of a cell such as {'cpus': 0.01, 'memory': 0.02}.
var inObject = lazy.Regexp(`(cpus|memory)['"]?\s*[:=]\s*([^\s,}]+)`)

func (row *row2019) csvColumns(header *delimited.Reader) []csvColumn {
	var columns []csvColumn
	add := func(name string, set func(rows *delimited.Reader, column int) error) {
		if column := header.Column(name); column >= 0 {
			columns = append(columns, func(rows *delimited.Reader) error { return set(rows, column) })
		}
	}
	for _, c := range row.integers() {
		add(c.name, func(rows *delimited.Reader, column int) (err error) {
			c.field.value, c.field.known, err = rows.Integer(column)
			return err
		})
	}
	for _, c := range row.texts() {
		add(c.name, func(rows *delimited.Reader, column int) error {
			*c.field = strings.Clone(rows.Text(column))
			return nil
		})
	}
	for _, c := range row.fractions() {
		object, member, _ := strings.Cut(c.name, ".")
		plain := func(rows *delimited.Reader, column int) error {
			x, known, err := rows.Number(column)
			if known {
				*c.field = &x
			}
			return err
		}
		add(member, plain) // what BigQuery calls a member that a query selects
		add(c.name, plain)
		add(object, func(rows *delimited.Reader, column int) error { return setMember(c.field, member, rows, column) })
	}
	add("start_after_collection_ids", func(rows *delimited.Reader, column int) error {
		if text := rows.Text(column); !delimited.IsBlank(text) {
			for id := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(`[]'", `, r) }) {
				row.StartAfter = append(row.StartAfter, parseInteger(id))
			}
		}
		return nil
	})
	return columns
}

func setMember(field **float64, member string, rows *delimited.Reader, column int) error {
	text := rows.Text(column)
	pairs := inObject().FindAllStringSubmatch(text, 2)
	if pairs == nil && !delimited.IsBlank(text) && text != "{}" {
		return rows.Errorf("%s is %.40q, not an object with cpus and memory", rows.Header[column], text)
	}
	for _, pair := range pairs {
		if pair[1] != member || delimited.IsBlank(pair[2]) {
			continue
		}
		x, err := strconv.ParseFloat(pair[2], 64)
		if err != nil {
			return rows.Errorf("%s has %s of %.40q, not a number", rows.Header[column], member, pair[2])
		}
		*field = &x
	}
	return nil
}

// csvRows gives visit each row, its line, and the fault in it if it has one.
func csvRows(f *file, in *input, visit func(row *row2019, line int, fault error) error) error {
	text, err := in.text()
	if err != nil {
		return in.damaged(1, err)
	}
	rows, err := delimited.NewReader(f.path, text, names2019...)
	if err != nil {
		return err
	}
	var row row2019
	columns := row.csvColumns(rows)
	for {
		row = row2019{}
		err := rows.Next()
		for i := 0; err == nil && i < len(columns); i++ {
			err = columns[i](rows)
		}
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a fault
			return nil
		}
		if bad, inRow := errors.AsType[*delimited.RowError](err); inRow {
			err = errors.New(bad.Problem)
		} else if err != nil {
			return err
		}
		if err := visit(&row, rows.Line(), err); err != nil {
			return err
		}
	}
}
