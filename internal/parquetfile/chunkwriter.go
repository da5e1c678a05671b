package parquetfile

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// LZ4 would take a tenth off the time of a plain replay, but older readers of Parquet lack it.
var compressor = &zstd.Codec{Level: zstd.SpeedFastest}

// A chunkWriter holds one column's compressed pages until the row group ends.
type chunkWriter struct {
	field   Field
	pages   []byte
	meta    format.ColumnMetaData
	nullRun int // rows of a page of nulls that is yet to be written
	numbers numberDictionary
	words   wordDictionary
}

// A pageEncoder is the scratch space that a file's columns share.
type pageEncoder struct {
	body, values, packed, levels, repeats, chunk []byte
	indexes                                      []int32
	ints                                         []int64
	doubles                                      []float64
	err                                          error
}

// must keeps an encoder's error for the writer to report.
func (e *pageEncoder) must(data []byte, err error) []byte {
	if err != nil {
		e.err = err
	}
	return data
}

func (c *chunkWriter) add(e *pageEncoder, rows int, v *Vector) {
	if v == nil || v.Nulls == rows {
		c.nullRun += rows
		return
	}
	c.flushNulls(e)
	e.body = e.body[:0]
	count := e.putLevels(v)
	encoding := c.encode(e, v)
	e.body = append(e.body, e.values...)
	c.addPage(e, count, v.Nulls, encoding)
}

func (c *chunkWriter) flushNulls(e *pageEncoder) {
	if c.nullRun == 0 {
		return
	}
	e.body = e.body[:0]
	if c.field.Kind == IntList {
		e.putRun(c.nullRun, 0)
	}
	e.putRun(c.nullRun, 0)
	c.addPage(e, c.nullRun, c.nullRun, format.Plain)
	c.nullRun = 0
}

// putLevels starts a page with its repetition and definition levels, and returns their number.
func (e *pageEncoder) putLevels(v *Vector) int {
	switch {
	case v.Kind == IntList:
		return e.putListLevels(v)
	case v.Nulls == 0:
		e.putRun(v.Len, 1)
	default: // Arrow's bitmap is already one bit-packed run of Parquet's hybrid encoding
		bitmap := v.Valid[:(v.Len+7)/8]
		e.packed = append(binary.AppendUvarint(e.packed[:0], uint64(len(bitmap))<<1|1), bitmap...)
		e.putPacked()
	}
	return v.Len
}

func (e *pageEncoder) putListLevels(v *Vector) int {
	e.levels, e.repeats = e.levels[:0], e.repeats[:0]
	for i := range v.Len {
		if !v.Known(i) {
			e.levels, e.repeats = append(e.levels, 0), append(e.repeats, 0)
		}
		for k := range v.List(i) {
			e.levels, e.repeats = append(e.levels, 2), append(e.repeats, byte(min(k, 1)))
		}
	}
	for width, levels := range [][]byte{e.repeats, e.levels} {
		hybrid := parquet.RLE
		hybrid.BitWidth = width + 1
		e.packed = e.must(hybrid.EncodeLevels(e.packed, levels))
		e.putPacked()
	}
	return len(e.levels)
}

func (e *pageEncoder) putRun(count int, level byte) {
	e.packed = append(binary.AppendUvarint(e.packed[:0], uint64(count)<<1), level)
	e.putPacked()
}

func (e *pageEncoder) putPacked() {
	e.body = append(binary.LittleEndian.AppendUint32(e.body, uint32(len(e.packed))), e.packed...)
}

// encode leaves the known values of v in e.values.
func (c *chunkWriter) encode(e *pageEncoder, v *Vector) format.Encoding {
	switch v.Kind {
	case Int:
		e.values = e.must(parquet.DeltaBinaryPacked.EncodeInt64(e.values, known(v, v.Ints, &e.ints)))
		return format.DeltaBinaryPacked
	case IntList:
		e.values = e.must(parquet.DeltaBinaryPacked.EncodeInt64(e.values, v.Ints))
		return format.DeltaBinaryPacked
	case Bool:
		values := known(v, v.Ints, &e.ints)
		e.values = append(e.values[:0], make([]byte, (len(values)+7)/8)...)
		for i, value := range values {
			e.values[i>>3] |= byte(value&1) << (i & 7)
		}
		return format.Plain
	case Double:
		values := known(v, v.Doubles, &e.doubles)
		if !c.numbers.index(values, &e.indexes) {
			e.values = e.must(parquet.ByteStreamSplit.EncodeDouble(e.values, values))
			return format.ByteStreamSplit
		}
	case Text:
		codes := known(v, v.Ints, &e.ints)
		if !c.words.index(v.Words, codes, &e.indexes) {
			e.values = e.values[:0]
			for _, code := range codes {
				e.values = appendWord(e.values, v.Words[code])
			}
			return format.Plain
		}
	}
	e.values = e.must(parquet.RLEDictionary.EncodeInt32(e.values, e.indexes))
	return format.RLEDictionary
}

// known returns the values of the rows that are not null.
func known[T int64 | float64](v *Vector, values []T, scratch *[]T) []T {
	if v.Nulls == 0 {
		return values
	}
	dense, n := slices.Grow((*scratch)[:0], len(values))[:len(values)], 0
	for i, value := range values {
		dense[n] = value
		n += int(v.Valid[i>>3] >> (i & 7) & 1)
	}
	*scratch = dense
	return dense[:n]
}

func (c *chunkWriter) addPage(e *pageEncoder, count, nulls int, encoding format.Encoding) {
	c.pages = c.appendPage(c.pages, e, format.PageHeader{
		Type: format.DataPage,
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(count), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
			Statistics: format.Statistics{NullCount: int64(nulls)},
		}),
	})
	c.meta.NumValues += int64(count)
	c.meta.Statistics.NullCount += int64(nulls)
	c.uses(format.RLE, encoding)
}

func (c *chunkWriter) uses(encodings ...format.Encoding) {
	for _, encoding := range encodings {
		if !slices.Contains(c.meta.Encoding, encoding) {
			c.meta.Encoding = append(c.meta.Encoding, encoding)
		}
	}
}

// appendPage compresses e.body and appends it to dst under its header.
func (c *chunkWriter) appendPage(dst []byte, e *pageEncoder, header format.PageHeader) []byte {
	e.packed = e.must(compressor.Encode(e.packed, e.body))
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(e.body)), int32(len(e.packed))
	head := e.must(thrift.Marshal(new(thrift.CompactProtocol), &header))
	c.meta.TotalUncompressedSize += int64(len(head) + len(e.body))
	return append(append(dst, head...), e.packed...)
}

// finish returns the chunk's bytes, good until e is used again, and its entry in the footer.
func (c *chunkWriter) finish(e *pageEncoder, offset int64) ([]byte, format.ColumnMetaData) {
	c.flushNulls(e)
	e.chunk = e.chunk[:0]
	if slices.Contains(c.meta.Encoding, format.RLEDictionary) {
		e.body = append(append(e.body[:0], c.numbers.plain...), c.words.plain...)
		entries := len(c.numbers.plain)/8 + len(c.words.indexOf)
		e.chunk = c.appendPage(e.chunk, e, format.PageHeader{
			Type:                 format.DictionaryPage,
			DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries), Encoding: format.Plain}),
		})
		c.meta.DictionaryPageOffset = offset
		c.uses(format.Plain)
	}
	meta := c.meta
	meta.DataPageOffset = offset + int64(len(e.chunk))
	e.chunk = append(e.chunk, c.pages...)
	meta.Type, meta.PathInSchema, meta.Codec = physicalTypes[c.field.Kind], c.field.path(), compressor.CompressionCodec()
	meta.TotalCompressedSize = int64(len(e.chunk))
	*c = chunkWriter{field: c.field, pages: c.pages[:0]}
	return e.chunk, meta
}
