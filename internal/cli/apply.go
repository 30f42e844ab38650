package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"

	"tailrace/internal/report"
)

type validateCommand struct {
	documentFlags
}

func (c validateCommand) Run(stdin io.Reader, out *printer) error {
	documents, err := c.load(stdin)
	if err != nil {
		return err
	}
	for _, document := range documents {
		out.line("%s is valid", labelOf(document.Kind(), document.Name()))
	}
	return nil
}

type applyCommand struct {
	documentFlags
	DryRun bool `help:"Check everything and show what would happen, but change nothing."`
	Prune  bool `help:"Delete what an earlier apply created and these files no longer hold."`
	formatFlag
	client
}

func (c applyCommand) Run(ctx context.Context, stdin io.Reader, out *printer) error {
	request, err := c.request(stdin)
	if err != nil {
		return err
	}
	var applied report.Applied
	if err := c.post(ctx, "/apply", request, &applied); err != nil {
		return err
	}
	if err := c.show(out, applied, func() { printApplied(out, applied, c.DryRun) }); err != nil {
		return err
	}
	if !applied.OK {
		return errors.New("a check failed, so nothing was saved")
	}
	return nil
}

func (c applyCommand) request(stdin io.Reader) (report.ApplyRequest, error) {
	documents, err := c.load(stdin)
	if err != nil {
		return report.ApplyRequest{}, err
	}
	request := report.ApplyRequest{Documents: make([]json.RawMessage, len(documents)), DryRun: c.DryRun, Prune: c.Prune}
	for i, document := range documents {
		if request.Documents[i], err = json.Marshal(document); err != nil {
			return report.ApplyRequest{}, err
		}
	}
	return request, nil
}
