package e2e

import "testing"

func TestRowsAreCopiedAndThenStreamed(t *testing.T) {
	t.Parallel()
	j := newJob(t)
	j.Source.Exec(`
		CREATE TABLE items (id int PRIMARY KEY, label text, cost numeric);
		INSERT INTO items VALUES (1, 'bolt', 0.10), (2, 'nut', 0.05), (3, NULL, NULL)`)
	j.Apply(`source: {exclude_columns: [items.cost]}`)
	j.Wait()
	j.Source.Exec(`
		INSERT INTO items VALUES (4, '', 1);
		UPDATE items SET label = 'screw' WHERE id = 1;
		DELETE FROM items WHERE id = 2`)
	j.Wait()
	j.Compare(comparison{Table: "items", Without: []string{"cost"}})
}
