package plots

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/nearest"
	"github.com/trace/trace/internal/tomlfile"
	"github.com/trace/trace/table"
)

// A themeFile is a style file as it is written. Its types check themselves as they are read, so that
// an error has a line.
type themeFile struct {
	Base     baseText              `toml:"base"`
	Width    widthText             `toml:"width"`
	Height   heightText            `toml:"height"`
	TextSize textSizeText          `toml:"text-size"`
	Legend   legendText            `toml:"legend"`
	Times    table.NumberFormat    `toml:"times"`
	BoldBest bool                  `toml:"bold-best"`
	Series   []seriesFile          `toml:"series"`
	Columns  map[string]columnFile `toml:"columns"`
}

type seriesFile struct {
	Value  string      `toml:"value"`
	Name   string      `toml:"name"`
	Colour *colourText `toml:"colour"`
	Color  *colourText `toml:"color"`
	Marker *markerText `toml:"marker"`
	Dash   *dashText   `toml:"dash"`
}

type columnFile struct {
	Name   string             `toml:"name"`
	Format table.NumberFormat `toml:"format"`
	Better table.Direction    `toml:"better"`
}

// maxThemeSeries bounds the search that each row of a figure makes.
const maxThemeSeries = 500

func parseTheme(name, text string) (*Theme, error) {
	file, err := tomlfile.Decode[themeFile](name, text)
	if err != nil {
		return nil, err
	}
	t := &Theme{
		base: file.Base.name, width: file.Width.text, height: file.Height.text, textSize: file.TextSize.points, legend: file.Legend.place,
		columns: map[string]columnTheme{},
		tables: table.Presentation{
			Best: file.BoldBest, Names: map[string]string{}, Better: map[string]table.Direction{},
			Formats: map[string]table.NumberFormat{"s": file.Times},
		},
	}
	if len(file.Series) > maxThemeSeries {
		return nil, fmt.Errorf("%s has %d series, and the limit is %d", name, len(file.Series), maxThemeSeries)
	}
	for i, series := range file.Series {
		if err := t.addSeries(series); err != nil {
			return nil, fmt.Errorf("%s: series %d %w", name, i+1, err)
		}
	}
	for _, column := range slices.Sorted(maps.Keys(file.Columns)) {
		t.addColumn(column, file.Columns[column])
	}
	if err := t.tables.Validate(); err != nil {
		return nil, errors.New(name + ": " + err.Error()) // a fault of the file, and not of the call
	}
	return t, nil
}

func (t *Theme) addSeries(file seriesFile) error {
	s := seriesTheme{key: valueKey(file.Value), name: file.Name}
	switch {
	case s.key == "":
		return errors.New(`has no value; say what it is for, as in value = "easy" or value = "limit=16"`)
	case slices.ContainsFunc(t.series, func(other seriesTheme) bool { return other.key == s.key }):
		return fmt.Errorf("repeats the value %q", file.Value)
	case file.Colour != nil && file.Color != nil:
		return errors.New("has both colour and color; keep one")
	}
	if colour := cmp.Or(file.Colour, file.Color); colour != nil {
		s.hue, s.fixedHue = colour.hue, true
	}
	if file.Marker != nil {
		s.marker, s.fixedMarker = file.Marker.index, true
	}
	if file.Dash != nil {
		s.dash, s.fixedDash = file.Dash.index, true
	}
	t.series = append(t.series, s)
	value := strings.TrimSpace(file.Value)
	t.tables.Order = append(t.tables.Order, value)
	if file.Name != "" {
		t.tables.Names[value] = file.Name
	}
	return nil
}

func (t *Theme) addColumn(column string, file columnFile) {
	pattern, _ := file.Format.MarshalText() // it cannot fail
	t.columns[columnKey(column)] = columnTheme{file.Name, strings.TrimLeft(string(pattern), "#,0. ")}
	t.tables.Formats[column] = file.Format
	if file.Name != "" {
		t.tables.Names[column] = file.Name
	}
	if file.Better != "" {
		t.tables.Better[column] = file.Better
	}
}

// oneOf returns the index of a word among names, in any letter case and with spaces for hyphens.
func oneOf(what string, text []byte, names []string) (int, error) {
	word := strings.Join(strings.Fields(strings.ToLower(string(text))), "-")
	if at := slices.Index(names, word); at >= 0 {
		return at, nil
	}
	return 0, fmt.Errorf("%s cannot be %q; %s", what, text, nearest.Hint(word, names))
}

type baseText struct{ name string }

func (b *baseText) UnmarshalText(text []byte) error {
	b.name = strings.ToLower(string(text))
	_, err := StyleNamed(b.name, "column")
	return err
}

type widthText struct{ text string }

func (w *widthText) UnmarshalText(text []byte) error {
	w.text = string(text)
	_, err := new(Theme).Style(w.text, "")
	return err
}

type heightText struct{ text string }

func (h *heightText) UnmarshalText(text []byte) error {
	h.text = string(text)
	_, err := new(Theme).Style("", h.text)
	return err
}

type textSizeText struct{ points float64 }

func (s *textSizeText) UnmarshalText(text []byte) (err error) {
	s.points, err = strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(string(text), "pt")), 64)
	if err != nil || !(s.points >= 4 && s.points <= 100) {
		return fmt.Errorf("text-size cannot be %s; give a number of points from 4 to 100", text)
	}
	return nil
}

type legendText struct{ place string }

func (l *legendText) UnmarshalText(text []byte) error {
	at, err := oneOf("legend", text, legendPlaces)
	l.place = legendPlaces[at]
	return err
}

type markerText struct{ index int }

func (m *markerText) UnmarshalText(text []byte) (err error) {
	m.index, err = oneOf("marker", text, markerNames)
	return err
}

type dashText struct{ index int }

func (d *dashText) UnmarshalText(text []byte) (err error) {
	d.index, err = oneOf("dash", text, dashNames)
	return err
}

type colourText struct{ hue color.RGBA }

var hexColour = lazy.Regexp(`^#([[:xdigit:]]{3}){1,2}$`)

func (c *colourText) UnmarshalText(text []byte) error {
	if !hexColour().Match(text) {
		at, err := oneOf("colour", bytes.Replace(bytes.ToLower(text), []byte("gray"), []byte("grey"), 1), hueNames)
		if err != nil {
			return fmt.Errorf(`%w; any other is written as "#0072b2"`, err)
		}
		c.hue = hues[at]
		return nil
	}
	digits := text[1:]
	if len(digits) == 3 {
		digits = []byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]}
	}
	hex, err := strconv.ParseUint(string(digits), 16, 32)
	c.hue = rgb(uint32(hex))
	return err
}
