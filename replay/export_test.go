package replay

// TryStartOnNodes lets a test's scheduler find out by trying whether jobs fit.
func (e *Engine) TryStartOnNodes(starts ...NodeStart) error { return e.tryStartOnNodes(starts...) }
