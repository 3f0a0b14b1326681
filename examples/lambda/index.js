// A Lambda function behind API Gateway that places an order. Its schema is that of `monotable init`.

import { MonotableError, open } from "monotable";

// The client outlives an invocation, and keeps its connection.
const db = await open({ table: process.env.TABLE_NAME });

/**
 * @param {{pathParameters: {customer_id: string}, headers: Record<string, string>, body: string}} event
 * @param {{getRemainingTimeInMillis(): number}} context
 */
export async function handler(event, context) {
  try {
    const order = await db.entities.Order.create(
      { customer_id: event.pathParameters.customer_id, total: JSON.parse(event.body).total },
      {
        idempotencyKey: event.headers["idempotency-key"],
        timeout: context.getRemainingTimeInMillis() - 100,
      },
    );
    return { statusCode: 201, body: JSON.stringify({ order_id: order.order_id }) };
  } catch (error) {
    if (!(error instanceof MonotableError) || error.code !== "invalid_value") throw error;
    return { statusCode: 400, body: JSON.stringify({ field: error.field }) };
  }
}
