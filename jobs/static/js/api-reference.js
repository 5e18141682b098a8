// Shows the REST API's schema in Swagger UI, whose requests go the way of any page's.

import { ask } from "./ask.js";

const domNode = document.getElementById("swagger-ui");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  deepLinking: true,
  validatorUrl: null,
  requestInterceptor: (request) => Object.assign(request, { userFetch: ask }),
});
