CREATE TYPE order_status AS ENUM ('placed', 'paid', 'shipped');

CREATE TABLE customers (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  country char(2) NOT NULL DEFAULT (ARRAY['BR', 'DE', 'IN', 'JP', 'KE', 'US'])[1 + floor(random() * 6)],
  loyalty_points int NOT NULL DEFAULT 0,
  password_hash text NOT NULL DEFAULT md5(random()::text),
  joined_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE products (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  title text NOT NULL,
  price numeric(8, 2) NOT NULL,
  stock int NOT NULL,
  details jsonb NOT NULL
);

CREATE TABLE orders (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  customer_id bigint NOT NULL REFERENCES customers ON DELETE CASCADE,
  status order_status NOT NULL DEFAULT 'placed',
  total numeric(10, 2) NOT NULL DEFAULT 0,
  placed_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE order_lines (
  order_id bigint REFERENCES orders ON DELETE CASCADE,
  product_id int REFERENCES products ON DELETE CASCADE,
  quantity int NOT NULL,
  price numeric(8, 2) NOT NULL,
  PRIMARY KEY (order_id, product_id)
);

-- One sale. It also moves earlier orders along and drops the oldest, so that the shop stays small.
CREATE PROCEDURE sell() LANGUAGE plpgsql AS $$
DECLARE
  sale orders;
BEGIN
  INSERT INTO orders (customer_id) SELECT id FROM customers ORDER BY random() LIMIT 1 RETURNING * INTO sale;
  INSERT INTO order_lines
  SELECT sale.id, id, 1 + floor(random() * 3), price FROM products ORDER BY random() LIMIT 1 + floor(random() * 4);
  UPDATE orders SET total = (SELECT sum(quantity * price) FROM order_lines WHERE order_id = sale.id) WHERE id = sale.id;
  UPDATE products SET stock = CASE WHEN stock < 10 THEN 500 ELSE stock - quantity END
  FROM order_lines WHERE order_id = sale.id AND product_id = products.id;
  UPDATE customers SET loyalty_points = loyalty_points + 10 WHERE id = sale.customer_id;

  UPDATE orders SET status = 'paid' WHERE id = sale.id - 20;
  UPDATE orders SET status = 'shipped' WHERE id = sale.id - 100;
  DELETE FROM orders WHERE id <= sale.id - 1000;
END $$;

INSERT INTO customers SELECT FROM generate_series(1, 500);

INSERT INTO products (title, price, stock, details)
SELECT initcap(material) || ' ' || item, 5 + random() * 95, 500, jsonb_build_object('material', material)
FROM unnest(ARRAY['oak', 'steel', 'copper', 'glass', 'bamboo']) material,
     unnest(ARRAY['lamp', 'tray', 'bowl', 'shelf', 'vase', 'clock', 'stool', 'frame']) item;

DO $$ BEGIN FOR i IN 1..1000 LOOP CALL sell(); END LOOP; END $$;
