CREATE TABLE orders (
  id bigint PRIMARY KEY,
  customer_id int NOT NULL,
  status text NOT NULL,
  amount numeric(12, 2) NOT NULL,
  currency char(3),
  note text,
  tags text[],
  attrs jsonb,
  ref uuid,
  paid boolean,
  created_at timestamptz NOT NULL,
  updated_at timestamptz NOT NULL
);

CREATE PROCEDURE add_orders(after bigint, how_many bigint) LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO orders
  SELECT id, floor(random() * 100000), ('{new,paid,shipped}'::text[])[id % 3 + 1], random() * 1000, 'EUR',
         encode(sha256(int8send(id)), 'hex'), ARRAY['x', 'g' || id % 50], jsonb_build_object('n', id % 100, 'via', 'app'),
         gen_random_uuid(), random() < 0.5, now(), now()
  FROM generate_series(after + 1, after + how_many) id;
END $$;

-- Each transaction inserts five rows, updates four and deletes one. The keys are spread over the whole table,
-- so that folding changes by key gains little.
CREATE PROCEDURE churn(transactions bigint) LANGUAGE plpgsql AS $$
DECLARE
  highest bigint;
  victims bigint[];
BEGIN
  SELECT max(id) INTO highest FROM orders;
  FOR i IN 1..transactions LOOP
    CALL add_orders(highest, 5);
    highest := highest + 5;
    victims := ARRAY(SELECT ceil(random() * highest) FROM generate_series(1, 5));
    UPDATE orders SET status = 'paid', amount = amount + 1, updated_at = clock_timestamp() WHERE id = ANY (victims[1:4]);
    DELETE FROM orders WHERE id = victims[5];
    COMMIT;
  END LOOP;
END $$;
